// Changes to articles, made again on other versions of them.
import { type Change, isRealChange } from "../base/changes.ts";
import { toLf } from "../base/text.ts";
import { parseArticle, statementsOf } from "../wiki/article.ts";
import { setSummary } from "../wiki/article-edit.ts";
import { fingerprint, wordingOf } from "../wiki/fingerprint.ts";
import { describePage, splitFrontmatter } from "../wiki/frontmatter.ts";
import { merge } from "./merge.ts";
import { type BlockEdit, diffBlocks, headOf, newlyCited } from "./patch.ts";
import { applyEdits } from "./patch-apply.ts";
import type { Destination, Replayed } from "./replay.ts";

/** Leaves out the edits that come from the entries in `without`, and all those of an entry of which one fails. */
export function replayArticles(changes: Change[], read: Destination["read"], without: string[]): Replayed {
  const results = followMoves(changes, read).map((change) => {
    const current = read(change.file);
    const { text, failed } = replayArticle(change, current, without);
    return { change: { file: change.file, before: current, after: text }, failed };
  });
  const redo = [...new Set(results.flatMap(({ failed }) => failed.flatMap(newlyCited)))];
  if (redo.length > 0) {
    const rest = replayArticles(changes, read, [...without, ...redo]);
    return { ...rest, redo: [...redo, ...rest.redo] };
  }
  const lost = results.flatMap(({ change, failed }) => (failed.length > 0 ? change.file : []));
  return { changes: results.map(({ change }) => change).filter(isRealChange), redo, lost };
}

function replayArticle(
  change: Change,
  current: string | null,
  without: string[],
): { text: string | null; failed: BlockEdit[] } {
  const { before, after } = change;
  const whole = { text: after, failed: [] };
  if (same(current, after)) return { ...whole, text: current };
  if (same(current, before) && !without.some((id) => after?.includes(id))) return whole;

  const all = diffBlocks(before ?? "", after ?? "");
  const edits = all.filter((edit) => !newlyCited(edit).some((id) => without.includes(id)));
  const isComplete = edits.length === all.length;
  if (same(current, before) && isComplete) return whole;
  // The article has been deleted, or nothing is left to make it for.
  if (current === null && (before !== null || edits.length === 0)) {
    return { text: null, failed: edits.filter(({ text }) => text !== undefined) };
  }
  const merged = isComplete ? mergeFreeform(change, current, all) : undefined;
  if (merged !== undefined) return { ...whole, text: merged };
  return applyEdits(before ?? "", withSummary(current ?? headOf(after ?? ""), change), edits);
}

/** Where a person has also moved text or changed a heading, a merge of lines carries that better than the edits. */
function mergeFreeform({ before, after }: Change, current: string | null, edits: BlockEdit[]): string | undefined {
  if (before === null || after === null || current === null) return undefined;
  const bodyOf = (text: string): string => wordingOf(splitFrontmatter(toLf(text)).body);
  const isBlockwise = bodyOf(applyEdits(before, before, edits).text) === bodyOf(after);
  return isBlockwise ? undefined : merge(toLf(before), toLf(current), toLf(after));
}

/** A new summary is taken where nobody else has changed the old one. */
function withSummary(current: string, { before, after }: Change): string {
  const [old, mine, theirs] = [before, after, current].map(
    (text) => describePage({ path: "", text: toLf(text ?? "") }).summary,
  );
  return before && mine && mine !== old && theirs === old ? setSummary(current, mine) : current;
}

/** Where the changes move an article that someone has edited since, those edits move with it. */
function followMoves(changes: Change[], read: Destination["read"]): Change[] {
  const wordsOf = (text: string): string[] => statementsOf(parseArticle(text)).map(({ words }) => fingerprint(words));
  const followed = changes.map((change) => ({ ...change }));
  for (const left of followed.filter(({ after }) => after === null)) {
    const [before, current] = [left.before ?? "", read(left.file)];
    if (current === null || same(current, before)) continue;
    const old = wordsOf(before);
    const heir = followed.find(
      ({ after }) => after && old.length > 0 && old.every((words) => wordsOf(after).includes(words)),
    );
    const moved = heir?.after && applyEdits(before, heir.after, diffBlocks(before, current));
    if (!moved || moved.failed.length > 0) continue;
    heir.after = moved.text;
    left.before = current;
  }
  return followed;
}

/** Line ends and a BOM aside. */
export const same = (a: string | null, b: string | null): boolean =>
  a === b || (a !== null && b !== null && toLf(a) === toLf(b));
