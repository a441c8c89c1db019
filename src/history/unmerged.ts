// Lines from a branch that is not merged. They stand beside what is true today, labelled, until it is.

import type { Change } from "../base/changes.ts";
import { spliceAll } from "../base/text.ts";
import { type Block, parseArticle, rangeOf, textOf } from "../wiki/article.ts";
import { removeRanges } from "../wiki/article-edit.ts";
import { fingerprint } from "../wiki/fingerprint.ts";
import { type Entry, onlyRemoves } from "../wiki/log.ts";
import { AMENDED, findLabels, findSources, renderLabels, stripLabels } from "../wiki/sources.ts";
import { type BlockEdit, diffBlocks, headOf, newlyCited } from "./patch.ts";
import { applyEdits } from "./patch-apply.ts";

/** The fingerprint of a block that an edit would have changed or removed, and the entries that the edit cites. */
export type Superseded = { print: string; by: string[] };

/**
 * What a change comes to while its branch is unmerged: its blocks are added with a label, and no block goes.
 * A standing rule of the user's holds at once.
 */
export function asUnmerged(change: Change, branch: string): { change: Change; superseded: Superseded[] } {
  const label = renderLabels({ unmerged: branch });
  const base = change.before ?? headOf(change.after ?? "");
  const all = diffBlocks(base, change.after ?? "");
  const isRule = ({ text = "" }: BlockEdit): boolean => "rule" in findLabels(text);
  // To label a line as doubted changes none of its words, and holds at once too.
  const holdsAtOnce = (edit: BlockEdit): boolean => isRule(edit) || printOf(edit.old) === printOf(edit.text);
  const touchesTruth = (edit: BlockEdit): boolean =>
    edit.old !== undefined && !edit.old.includes(label) && !holdsAtOnce(edit);
  const edits = all.flatMap((edit): BlockEdit | [] => {
    const isLabelled = edit.text !== undefined && newlyCited(edit).length > 0 && !holdsAtOnce(edit);
    if (!isLabelled) return touchesTruth(edit) ? [] : edit;
    const text = withLabel(edit.text ?? "", label);
    return touchesTruth(edit) ? { ...edit, ...besideOld(base, edit.old), old: undefined, text } : { ...edit, text };
  });
  const superseded = all
    .filter((edit) => touchesTruth(edit) && (edit.text === undefined || newlyCited(edit).length > 0))
    .map((edit) => ({ print: printOf(edit.old), by: newlyCited(edit) }));
  return { change: { ...change, after: applyEdits(base, base, edits).text }, superseded };
}

/** Where the old block has items below it, the new one goes first, so that they are its own once the old one goes. */
function besideOld(base: string, old: string | undefined): Pick<BlockEdit, "above" | "below"> {
  const hasItems = parseArticle(base).blocks.some(
    ({ text, children }) => text === old && children.some(({ kind }) => kind !== "row"),
  );
  return hasItems ? { above: undefined, below: old } : { above: old, below: undefined };
}

const printOf = (block = ""): string => fingerprint(parseArticle(block).blocks[0]?.words ?? "");

function withLabel(text: string, label: string): string {
  const bare = stripLabels(text, ["unmerged"]);
  const at = bare.indexOf(AMENDED) >= 0 ? bare.indexOf(AMENDED) : bare.lastIndexOf(`(${findSources(bare)[0]?.link}`);
  return at < 0 ? `${bare} ${label}` : `${bare.slice(0, at)}${label} ${bare.slice(at)}`;
}

/** The article once the branch of these entries is merged: their labels go, and so do the blocks that they supersede. */
export function asMerged(exact: string, merged: Entry[]): string {
  const article = parseArticle(exact);
  const editable = article.blocks.filter(({ curated, heading }) => !curated && !heading);
  // A block's last source is the entry that gave it the label.
  const entryOf = ({ labels, sources }: Block): Entry | undefined =>
    labels.unmerged ? merged.find(({ id }) => id === sources.at(-1)?.id) : undefined;
  const confirmed = editable.filter(entryOf);
  const successors = [...confirmed.flatMap((block) => entryOf(block) ?? []), ...merged.filter(onlyRemoves)];
  const unlabelled = confirmed.map((block) => {
    const range = block.sourceLine ?? block;
    return {
      ...range,
      lines: stripLabels(textOf(article, range), ["unmerged"])
        .replace(/^ (?=\()/, "")
        .split("\n"),
    };
  });
  const outdated = editable.filter(({ words, sources }) =>
    successors.some(
      ({ id, supersedes }) => supersedes.includes(fingerprint(words)) && !sources.some((source) => source.id === id),
    ),
  );
  return removeRanges(parseArticle(spliceAll(exact, unlabelled)), outdated.map(rangeOf));
}
