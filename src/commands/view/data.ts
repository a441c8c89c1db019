// What the page is given. Every `html` was made by render.ts, in which no text of the wiki can become markup.

/** `to` and `from` are positions in `pages`; `stale` and `unconfirmed` count the marked lines. */
export type ViewPage = {
  path: string;
  title: string;
  summaryHtml?: string;
  html: string;
  to: number[];
  from: number[];
  stale: number;
  unconfirmed: number;
};
/** `log` is the name of its file. `citedBy` holds positions in `pages`, and `logCitedBy` those that link the whole log. */
export type ViewEntry = {
  id: string;
  log: string;
  date: string;
  title: string;
  by?: string;
  /** Set where the entry was retracted, and has no `html`. */
  retracted?: "rejected" | "forgotten";
  html: string;
  citedBy: number[];
  logCitedBy: number[];
};
/** `path` is from the wiki folder, as a page's is. `entries` are the ids of those that it adds lines from. */
export type ViewDraft = { path: string; diff: string; entries: string[] };
export type ViewData = {
  project: string;
  made: string;
  pages: ViewPage[];
  /** The index's position in `pages`, or -1. */
  index: number;
  /** Newest first. */
  entries: ViewEntry[];
  drafts: ViewDraft[];
  injection: { text: string; limit: number; parts: { name: string; chars: number }[] };
  /** What is left out, and why. */
  caveats: string[];
};

/** Each screen is a URL fragment, such as `#page=concepts/x.md&at=limits`. */
export function route(parts: Record<string, string>): string {
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value !== ""))}`;
}
