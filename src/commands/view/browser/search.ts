// The same ranking as `cwm search`, as you type.
import { count, escapeRegExp } from "../../../base/text.ts";
import { bestLines, countMatches, parseQuery, type Ranking, rank } from "../../../text/rank.ts";
import { termsOf, WORD } from "../../../text/words.ts";
import { route } from "../data.ts";
import { data, el, inBatches } from "./dom.ts";

/** `text` has the title as its first line. */
type Target = { path: string; title: string; address: Record<string, string>; text: string };

const BATCH = { size: 30, label: "Show more matches" };
const LINES_PER_HIT = 2;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", quot: '"', amp: "&" };
/** Among this many best matches, articles come before the entries and drafts that they were made from. */
const LEADING = 10;
const BLOCKS = "p, li, td, th, pre, h2, h3, h4, h5, h6";

let targets: Target[] | undefined;

function textOf(html: string): string {
  const spaced = html.replace(/<br\s*\/?>/gi, " ");
  const bare = spaced.replace(/<a class="source"[^<]*<\/a>|<span class="badge fate[^<]*<\/span>|<[^>]*>/g, "");
  return bare.replace(/&(lt|gt|quot|amp);/g, (whole, name: string) => ENTITIES[name] ?? whole);
}

function listTargets(): Target[] {
  const targets = [
    ...data.pages.map(({ path, title, summaryHtml = "", html }) => {
      return { path, title, address: { page: path }, text: textOf(`${summaryHtml}\n${html}`) };
    }),
    ...data.entries.map(({ id, log, title, html }) => {
      return { path: log, title: title || `Entry ${id}`, address: { entry: id }, text: `${textOf(html)}\n${id}` };
    }),
    ...data.drafts.map(({ path, diff }) => {
      const added = diff.match(/(?<=^\+(?!\+\+)).*/gm) ?? [];
      const text = added.join("\n").replace(/ \(\[\d{4}-.*\)\)$/gm, "");
      return { path, title: `Draft of ${path}`, address: { draft: path }, text };
    }),
  ];
  return targets.map((target) => ({ ...target, text: `${target.title}\n${target.text}` }) as Target);
}

/** Whether a title holds all of the query's words. */
function isTitleOf(title: string, query: string): boolean {
  const [own, sought] = [termsOf(title), termsOf(query)];
  return sought.length > 0 && sought.every((term) => own.includes(term));
}

function rankFor(query: string): Ranking<Target> {
  targets ??= listTargets();
  const { found, score } = rank(targets, query, lastWordOf(query));
  const isArticle = ({ address }: Target): boolean => "page" in address;
  const titled = found.filter((target) => isArticle(target) && isTitleOf(target.title, query));
  const exact = titled.filter(({ title }) => isTitleOf(query, title));
  return { found: [...new Set([...exact, ...titled, ...found.slice(0, LEADING).filter(isArticle), ...found])], score };
}

export function search(query: string): Node[] {
  if (!query.trim()) return [el("h1", "Search"), el("p.dim", "Type a word or a name. Escape takes you back.")];
  const { found, score } = rankFor(query);
  const list = el("ul.hits");
  const more = inBatches(list, found, BATCH, ({ path, title, address, text }) => {
    const link = el("a", title, { href: route({ ...address, found: query }) });
    const lines = bestLines(text.slice(text.indexOf("\n")), score, LINES_PER_HIT).map((best) => el("p", best.text));
    for (const part of [link, ...lines]) markMatches(part, query);
    return [el("li", [link, el("span.dim.path", path), ...lines])];
  });
  return [el("h1", "Search"), el("p.dim", count(found.length, "match", "matches"), { role: "status" }), list, more];
}

/** Marks the matches on a screen that a search led to, and returns the first one in the block that matches best. A match of the title needs no scrolling. */
export function markFound(screen: Element, query: string): Element | undefined {
  for (const part of screen.querySelectorAll(":scope > h1, .summary, .prose, .entry > h3, .diff"))
    markMatches(part, query);
  if (isTitleOf(screen.querySelector("h1")?.textContent ?? "", query)) return undefined;
  const { score } = rankFor(query);
  const marks = [...screen.querySelectorAll("mark")].map((mark) => ({
    mark,
    worth: score(ownText(mark.closest(BLOCKS))),
  }));
  const best = marks.sort((a, b) => b.worth - a.worth)[0]?.mark;
  best?.closest("details")?.setAttribute("open", "");
  return best;
}

/** Without the items that are nested in it. */
function ownText(block: Element | null): string {
  const parts = [...(block?.childNodes ?? [])].filter(({ nodeName }) => nodeName !== "UL" && nodeName !== "OL");
  return parts.map(({ textContent }) => textContent).join("");
}

// Marking what a search found: each form of its words, and whatever matches as it was typed.

type Match = { start: number; end: number };

/** The word that may still be being typed. */
const lastWordOf = (query: string): string => /\S*$/.exec(query)?.[0] ?? "";

function createFinder(query: string): (text: string) => Match[] {
  const sought = parseQuery(query);
  const isSought = (word: string): boolean => countMatches(word, { ...sought, typed: [] }).size > 0;
  const literals = [...sought.typed, lastWordOf(query)].filter(Boolean).sort((a, b) => b.length - a.length);
  const typed = literals.length > 0 ? new RegExp(literals.map(escapeRegExp).join("|"), "gi") : undefined;
  return (text) => {
    const words = [...text.matchAll(WORD)].filter(([word]) => isSought(word));
    const matches = [...words, ...(typed ? text.matchAll(typed) : [])];
    return joinOverlaps(matches.map(({ 0: found, index }) => ({ start: index, end: index + found.length })));
  };
}

function joinOverlaps(matches: Match[]): Match[] {
  const joined: Match[] = [];
  for (const match of matches.sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && match.start <= last.end) last.end = Math.max(last.end, match.end);
    else joined.push(match);
  }
  return joined;
}

/** Puts each match in the element's text into a `mark`. */
function markMatches(element: Element, query: string): void {
  const find = createFinder(query);
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  for (const node of nodes) {
    for (const { start, end } of find(node.data).reverse()) {
      node.splitText(end);
      const found = node.splitText(start);
      found.replaceWith(el("mark", found.data));
    }
  }
}
