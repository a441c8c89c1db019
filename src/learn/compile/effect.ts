// What an edit did to an article, sentence by sentence, however much of it the model quoted.

import { clip } from "../../base/text.ts";
import { type Block, parseArticle, statementsOf } from "../../wiki/article.ts";
import { detailsOf } from "../../wiki/notes.ts";
import { sentencesOf } from "../sense.ts";
import type { BatchNote, Edit } from "./plan.ts";

/** What one edit did to one article. */
export type Effect = {
  edit: Edit;
  notes: BatchNote[];
  /** The article's text before the edit. */
  article: string;
  /** The statements that it changed or removed, and those that stand in their place. */
  old: Block[];
  fresh: Block[];
  /** The sentences that went, and those that came. */
  was: string[];
  now: string[];
  /** Why the statements that it changed were stale, if they were. The model was told this. */
  staleness?: string;
};

const MAX_SHOWN_CHARS = 80;

export function effectOf(edit: Edit, notes: BatchNote[], before: string, after: string): Effect {
  const [earlier, later] = [statementsOf(parseArticle(before)), statementsOf(parseArticle(after))];
  const [old, fresh] = [without(earlier, later, ({ text }) => text), without(later, earlier, ({ text }) => text)];
  const [was, now] = [old.flatMap(claimsOf), fresh.flatMap(claimsOf)];
  return { edit, notes, article: before, old, fresh, was: without(was, now, String), now: without(now, was, String) };
}

/** Each of `others` cancels one item. */
function without<T>(items: T[], others: T[], keyOf: (item: T) => string): T[] {
  const left = others.map(keyOf);
  return items.filter((item) => {
    const at = left.indexOf(keyOf(item));
    return at < 0 || left.splice(at, 1).length === 0;
  });
}

/** Where a link leads is checked elsewhere. */
export const withoutTargets = (text: string): string => text.replace(/\]\((?!\w+:)[^()]*\)/g, "]()");
const claimsOf = ({ words }: Block): string[] => sentencesOf(withoutTargets(detailsOf(words).claim));
export const saidIn = (notes: BatchNote[]): string => notes.map(({ text }) => text).join("\n");
export const quoted = (text: string): string => `"${clip(text, MAX_SHOWN_CHARS)}"`;
