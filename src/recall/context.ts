// What a model is shown of the wiki: a bounded list of articles, and those that bear on the matter at hand.
import { clip, frame, takeFitting } from "../base/text.ts";
import { rank } from "../text/rank.ts";
import { describePage } from "../wiki/frontmatter.ts";
import type { Page } from "../wiki/layout.ts";
import { stripSources } from "../wiki/sources.ts";

/** The most that one request may hold, the system prompt included. */
export const MAX_REQUEST_CHARS = 60_000;
/** Left free in a request for the reply's schema and the client's own text. */
export const ENVELOPE_CHARS = 3500;

const MAX_SUMMARY_CHARS = 120;
const MIN_USEFUL_CHARS = 1200;

/** All pages, best first. The queries take turns, so that each one's best article comes before any one's second. */
export function orderPages(pages: Page[], queries: string[]): { ordered: Page[]; matched: number } {
  const rankings = queries.map((query) => rank(pages, query).found);
  const ordered = new Set<Page>();
  for (let place = 0; rankings.some((found) => place < found.length); place++) {
    for (const page of rankings.map((found) => found[place])) if (page) ordered.add(page);
  }
  return { matched: ordered.size, ordered: [...new Set([...ordered, ...pages])] };
}

/** The first pages with their summaries, the next by name, and a count of the rest. */
export function describePages(pages: Page[], room: number): string[] {
  function* described(): Generator<string> {
    for (const page of pages) {
      const { title, summary } = describePage(page);
      yield `${page.path}: ${clip(summary ?? title, MAX_SUMMARY_CHARS)}`;
    }
  }
  const names = pages.map((page) => page.path);
  const first = takeFitting(described(), Math.max(room / 2, room - names.join("\n").length) - 100);
  const next = takeFitting(names.slice(first.length), room - first.join("\n").length - 100);
  const rest = pages.length - first.length - next.length;
  return [...first, ...next, ...(rest > 0 ? [`… and ${rest} more`] : [])];
}

export function listPages(pages: Page[], room: number): string {
  return frame("list", describePages(pages, room).join("\n"));
}

/** Pages in order, while there is room. One over `maxEach` is cut down to its headings and what matches `query`. */
export function showPages(
  pages: Page[],
  query: string,
  room: number,
  maxEach: (page: Page) => number,
): { text: string; shown: Page[] } {
  const parts: string[] = [];
  const shown: Page[] = [];
  let left = room;
  for (const page of pages) {
    const whole = frame("article", stripSources(page.text).trim(), { path: page.path });
    const limit = Math.min(left, maxEach(page));
    const part = whole.length <= limit || limit < MIN_USEFUL_CHARS ? whole : shorten(page, query, limit);
    if (part.length > left) break;
    parts.push(part);
    shown.push(page);
    left -= part.length + 1;
  }
  return { text: parts.join("\n"), shown };
}

function shorten(page: Page, query: string, room: number): string {
  const lines = stripSources(page.text)
    .split("\n")
    .map((text) => ({ path: "", text }));
  const headings = lines.filter(({ text }) => /^#{1,6} /.test(text));
  const best = rank(lines, query).found;
  const kept = new Set<(typeof lines)[number]>();
  let left = room - page.path.length - 100;
  for (const line of new Set([...best.slice(0, 5), ...headings, ...best, ...lines])) {
    // Each kept line may be followed by a sign of omission, and may grow when it is framed.
    const cost = line.text.length + 3 * line.text.split("<").length + 2;
    if (cost > left) continue;
    kept.add(line);
    left -= cost;
  }
  const text = lines
    .map((line) => (kept.has(line) ? line.text : "\0"))
    .join("\n")
    .replace(/\0(?:\n+\0)*/g, "[…]");
  return frame("article", text, { path: page.path, partial: "true" });
}
