import fs from "node:fs";
import path from "node:path";
import { isInside } from "../base/files.ts";
import { listLogs, type Wiki } from "./layout.ts";
import type { Link } from "./markdown.ts";

/** The file that a link leads to, or undefined where there is none. */
export type Resolver = (fromFile: string, link: Link) => string | undefined;

export function isExternal(link: Link): boolean {
  return link.kind !== "wiki" && /^([a-z][a-z0-9+.-]*:|\/\/)/i.test(link.target);
}

const keyOf = (file: string): string => file.normalize("NFC").toLowerCase().replaceAll("\\", "/").replace(/\.md$/, "");

/**
 * Resolves links among `files` (the articles), the index and the logs, forgiving letter case, accents saved
 * decomposed and a missing `.md`. A wikilink may name a page by any tail of its path.
 */
export function createResolver(wiki: Wiki, files: string[]): Resolver {
  const index = path.join(wiki.knowledgeDir, "index.md");
  const byPath = new Map<string, string>();
  const byName = new Map<string, string[]>();
  for (const file of [...files, ...(fs.existsSync(index) ? [index] : []), ...listLogs(wiki)]) {
    const key = keyOf(file);
    const name = path.posix.basename(key);
    byPath.set(key, file);
    byName.set(name, byName.get(name) ?? []);
    byName.get(name)?.push(file);
  }
  return (fromFile, { kind, target }) => {
    if (target === "") return fromFile;
    const here = target.startsWith("/") ? [] : [path.dirname(fromFile)];
    const bases = kind === "wiki" || here.length === 0 ? [...here, wiki.knowledgeDir, wiki.root] : here;
    const candidates = bases.map((base) => path.join(base, target));
    const tail = `/${keyOf(target)}`;
    const named = kind === "wiki" ? byName.get(path.posix.basename(tail)) : undefined;
    return (
      candidates.map((file) => byPath.get(keyOf(file))).find(Boolean) ??
      named?.find((file) => keyOf(file).endsWith(tail)) ??
      candidates
        .flatMap((file) => [file, `${file}.md`])
        .find((file) => (isInside(wiki.root, file) || isInside(wiki.knowledgeDir, file)) && fs.existsSync(file))
    );
  };
}
