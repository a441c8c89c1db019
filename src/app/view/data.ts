// What the page is given. Every `html` was made by render.ts, in which no text of the wiki can become markup.

/** `to` and `from` are positions in `pages`; `stale` and `unconfirmed` count the marked lines. */
export type ViewPage = {
  path: string;
  title: string;
  summary?: string;
  html: string;
  to: number[];
  from: number[];
  stale: number;
  unconfirmed: number;
};
/** `log` is the name of its file, and `citedBy` holds positions in `pages`. */
export type ViewEntry = {
  id: string;
  log: string;
  date: string;
  title: string;
  by?: string;
  result: string;
  html: string;
  citedBy: number[];
};
export type ViewData = {
  project: string;
  made: string;
  pages: ViewPage[];
  /** The index's position in `pages`, or -1. */
  index: number;
  /** Newest first. */
  entries: ViewEntry[];
  drafts: { path: string; diff: string }[];
  injection: { text: string; limit: number; parts: { name: string; chars: number }[] };
  /** What is left out, and why. */
  caveats: string[];
};

/** Each screen is a URL fragment, such as `#page=concepts/x.md&at=limits`. */
export function route(parts: Record<string, string>): string {
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value !== ""))}`;
}

/** A heading and a link to it agree on this, however each is spelled. */
export function slugOf(heading: string): string {
  return heading.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}
