// The same ranking as `cwm search`, as you type.
import { count, escapeRegExp } from "../../../base/text.ts";
import { bestLines, rank } from "../../../recall/rank.ts";
import { route } from "../data.ts";
import { data, el } from "./dom.ts";

type Target = { path: string; title: string; href: string; text: string };

const MAX_HITS = 30;
const LINES_PER_HIT = 2;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", quot: '"', amp: "&" };

let targets: Target[] | undefined;

function textOf(html: string): string {
  const bare = html.replace(/<a class="source"[^<]*<\/a>|<[^>]*>/g, "");
  return bare.replace(/&(lt|gt|quot|amp);/g, (whole, name: string) => ENTITIES[name] ?? whole);
}

function listTargets(): Target[] {
  return [
    ...data.pages.map(({ path, title, summary = "", html }) => ({
      path,
      title,
      href: route({ page: path }),
      text: `${title}\n${summary}\n${textOf(html)}`,
    })),
    ...data.entries.map(({ id, log, title, html }) => ({
      path: log,
      title: title || `Entry ${id}`,
      href: route({ entry: id }),
      text: `${title}\n${textOf(html)}`,
    })),
  ];
}

export function search(query: string): Node[] {
  targets ??= listTargets();
  const { found, score } = rank(targets, query, /\S*$/.exec(query)?.[0]);
  const words = new RegExp(`(${query.trim().split(/\s+/).map(escapeRegExp).join("|")})`, "i");
  const highlight = (text: string): (Node | string)[] =>
    text.split(words).map((piece, place) => (place % 2 === 1 ? el("mark", piece) : piece));
  const hits = found.slice(0, MAX_HITS).map(({ path, title, href, text }) => {
    const lines = bestLines(text.slice(text.indexOf("\n")), score, LINES_PER_HIT);
    return el("li", [
      el("a", highlight(title), { href }),
      el("span.dim.path", path),
      ...lines.map((line) => el("p", highlight(line.text))),
    ]);
  });
  const total = `${count(found.length, "match", "matches")}${found.length > MAX_HITS ? `; the best ${MAX_HITS}` : ""}`;
  return [el("h1", "Search"), el("p.dim", total, { role: "status" }), el("ul.hits", hits)];
}
