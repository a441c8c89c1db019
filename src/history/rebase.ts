// The one way to put changes on a later text.

import path from "node:path";
import { type Change, isRealChange } from "../base/changes.ts";
import { toLf } from "../base/text.ts";
import { isDated } from "../wiki/layout.ts";
import { merge } from "./merge.ts";
import { type BlockEdit, diffBlocks, newlyCited } from "./patch.ts";
import { replayArticles, same } from "./replay-articles.ts";

export { type BlockEdit, newlyCited };

/** Paths are as the changes give them. `articles` is asked only to find text that has moved. */
export type Onto = { read(file: string): string | null; articles(): string[] };
/** A file with an edit that could not be made, and the entries that were left out for it. */
export type Conflict = { file: string; entries: string[] };
export type Rebased = { changes: Change[]; conflicts: Conflict[] };

const isLog = ({ file }: Change): boolean => isDated(path.basename(file));

export function invert(changes: Change[]): Change[] {
  return changes.map(({ file, before, after }) => ({ file, before: after, after: before })).reverse();
}

export function blockEdits(changes: Change[]): (BlockEdit & { file: string })[] {
  return changes
    .filter((change) => !isLog(change))
    .flatMap(({ file, before, after }) => diffBlocks(before ?? "", after ?? "").map((edit) => ({ ...edit, file })));
}

export function rebase(changes: Change[], onto: Onto, options: { keep?: (edit: BlockEdit) => boolean } = {}): Rebased {
  const { keep = () => true } = options;
  const edits = blockEdits(changes);
  const articles = replayArticles(
    changes.filter((change) => !isLog(change)),
    (file) => onto.read(file),
    edits.filter((edit) => !keep(edit)).flatMap(newlyCited),
  );
  const conflicts = articles.lost.map((file): Conflict => ({ file, entries: [] }));
  for (const id of articles.redo) {
    conflicts.push({ file: edits.find((edit) => newlyCited(edit).includes(id))?.file ?? "", entries: [id] });
  }
  const logs = changes.filter(isLog).map(({ file, before, after }): Change => {
    const current = onto.read(file);
    if (same(current, before)) return { file, before: current, after };
    const merged = merge(toLf(before ?? ""), toLf(current ?? ""), toLf(after ?? ""));
    if (merged === undefined) conflicts.push({ file, entries: [] });
    return { file, before: current, after: merged === undefined ? current : merged || null };
  });
  return { changes: [...articles.changes, ...logs].filter(isRealChange), conflicts };
}
