import path from "node:path";
import { isInside } from "../base/files.ts";
import type { Wiki } from "./layout.ts";
import { pageKey } from "./layout.ts";
import type { Link } from "./markdown.ts";

/** The file that a link leads to, or undefined where there is none. */
export type Resolver = (fromFile: string, link: Link) => string | undefined;

export function isExternal(link: Link): boolean {
  return link.kind !== "wiki" && /^([a-z][a-z0-9+.-]*:|\/\/)/i.test(link.target);
}

const FRONT_PAGES = ["index", "readme"];

/**
 * Resolves links among `files` (the pages and logs), forgiving letter case, accents saved
 * decomposed and a missing `.md`. A wikilink may name a page by any tail of its path. The name as typed wins
 * over one in another letter case, and a folder stands for its front page.
 */
export function createResolver(wiki: Wiki, files: string[], exists: (file: string) => boolean): Resolver {
  const byPath = new Map<string, string[]>();
  const byName = new Map<string, string[]>();
  for (const file of files) {
    const key = pageKey(file);
    const name = path.posix.basename(key);
    byPath.set(key, [...(byPath.get(key) ?? []), file]);
    byName.set(name, byName.get(name) ?? []);
    byName.get(name)?.push(file);
  }
  return (fromFile, { kind, target }) => {
    if (target === "") return fromFile;
    const here = target.startsWith("/") ? [] : [path.dirname(fromFile)];
    const bases = kind === "wiki" || here.length === 0 ? [...here, wiki.knowledgeDir, wiki.root] : here;
    const candidates = bases.map((base) => path.join(base, target));
    const tail = `/${pageKey(target)}`;
    const named = (kind === "wiki" && byName.get(path.posix.basename(tail))) || [];
    const pages = [
      ...candidates.flatMap((file) => byPath.get(pageKey(file)) ?? []),
      ...named.filter((file) => pageKey(file).endsWith(tail)),
    ];
    const name = path.basename(target, ".md");
    return (
      pages.find((file) => path.basename(file, ".md") === name) ??
      pages[0] ??
      candidates.flatMap((dir) =>
        FRONT_PAGES.flatMap((front) => byPath.get(pageKey(path.join(dir, front))) ?? []),
      )[0] ??
      candidates
        .flatMap((file) => [file, `${file}.md`])
        .find((file) => (isInside(wiki.root, file) || isInside(wiki.knowledgeDir, file)) && exists(file))
    );
  };
}
