// What an edit did to an article, sentence by sentence, however much of it the model quoted.
import { clip } from "../../base/text.ts";
import { mayBeAbout, overlap, sentencesOf } from "../../text/negation.ts";
import { parseArticle, statementsOf } from "../../wiki/article.ts";
import type { Block } from "../../wiki/blocks.ts";
import { detailsOf } from "../../wiki/notes.ts";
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
  /** When a person last wrote in those statements. Git is asked only when this is called. */
  editedOn?: () => string[];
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

// Plans that may lose facts, and so wait for a person.

/** Sentences that a person wrote, in one plan. */
const MAX_HAND_WRITTEN_LOST = 3;

/** The sentences that an edit took out, and did not merely reword. */
function lostBy({ was, now }: Effect): string[] {
  const unmatched = [...now];
  return was.filter((sentence) => {
    const at = unmatched.findIndex((other) => {
      const { all, shared } = overlap(sentence, other);
      return shared * 2 >= all;
    });
    return at < 0 || unmatched.splice(at, 1).length === 0;
  });
}

/**
 * Why a person must see the plan first, if it may lose facts. This is no fault: a note can overturn a line in words
 * that code cannot connect with it. `wasCompiled` tells compiled blocks from a person's.
 */
export function findHold(effects: Effect[], wasCompiled: (block: Block) => boolean): string | undefined {
  const removals = effects.filter(({ edit }) => edit.op === "replace" || edit.op === "retire");
  const unrelated = removals.find(
    ({ was, notes, staleness }) => !staleness && !mayBeAbout(was.join("\n"), saidIn(notes)),
  );
  if (unrelated) {
    return `A plan would change ${quoted(unrelated.was.join(" "))} for a note that seems to be on another matter.`;
  }
  const handWritten = removals.filter(({ old }) => !old.every(wasCompiled)).flatMap(lostBy).length;
  return handWritten > MAX_HAND_WRITTEN_LOST
    ? `A plan would remove ${handWritten} sentences that a person wrote.`
    : undefined;
}
