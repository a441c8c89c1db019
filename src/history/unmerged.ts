// Lines from a branch that is not merged. They stand beside what is true today, labelled, until it is.

import type { Change } from "../base/changes.ts";
import { type Splice, spliceAll } from "../base/text.ts";
import { type Block, parseArticle, rangeOf, textOf, wordsOfBlock } from "../wiki/article.ts";
import { removeRanges } from "../wiki/article-edit.ts";
import { fingerprint } from "../wiki/fingerprint.ts";
import { type Entry, onlyRemoves } from "../wiki/log.ts";
import { AMENDED, findLabels, findSources, renderLabels, stripLabels } from "../wiki/sources.ts";
import type { Piece } from "./pieces.ts";
import { type BlockEdit, blockEdits, editedTracks, newlyCited, rebase } from "./rebase.ts";

type Edit = Omit<BlockEdit, "file">;

/** The fingerprint of a block that an edit would have changed or removed, and the entries that the edit cites. */
export type Superseded = { print: string; by: string[] };

/**
 * What a change comes to while its branch is unmerged: its blocks are added with a label, and no block goes.
 * A standing rule of the user's holds at once, and so do the blocks whose fingerprints are `unlabelled`.
 */
export function asUnmerged(
  change: Change,
  branch: string,
  unlabelled: string[] = [],
): { change: Change; superseded: Superseded[] } {
  const label = renderLabels({ unmerged: branch });
  // To label a line as doubted changes none of its words, and holds at once too.
  const holdsAtOnce = ({ old, text = "" }: Edit): boolean =>
    "rule" in findLabels(text) || printOf(old) === printOf(text) || unlabelled.includes(printOf(text));
  const touchesTruth = (edit: Edit): boolean =>
    edit.old !== undefined && !edit.old.includes(label) && !holdsAtOnce(edit);
  const isLabelled = (edit: Edit): boolean => newlyCited(edit).length > 0 && !holdsAtOnce(edit);
  const superseded = blockEdits([change])
    .filter((edit) => touchesTruth(edit) && (edit.text === undefined || isLabelled(edit)))
    .map((edit) => ({ print: printOf(edit.old), by: newlyCited(edit) }));

  const keep = (edit: Edit): boolean => isLabelled(edit) || !touchesTruth(edit);
  const [kept] = rebase([change], { read: () => change.before, articles: () => [] }, { keep }).changes;
  if (!kept?.after) return { change: { ...change, after: change.before }, superseded };
  const splices: Splice[] = [];
  for (const { base, mine } of editedTracks([kept])) {
    const edit = { old: base?.text, text: mine?.text };
    if (!mine || !isLabelled(edit)) continue;
    const text = withLabel(mine.text, label);
    const lines = (base && touchesTruth(edit) ? besideOld(base, text) : text).split("\n");
    splices.push({ start: mine.start, end: mine.end, lines });
  }
  return { change: { ...change, after: spliceAll(kept.after, splices) }, superseded };
}

/** Where the old block has items below it, the new one goes first, so that they are its own once the old one goes. */
function besideOld({ text: old, depth, next }: Piece, text: string): string {
  const hasItems = depth > 0 && (next?.depth ?? 0) > depth;
  return (hasItems ? [text, old] : [old, text]).join(depth > 0 ? "\n" : "\n\n");
}

const printOf = (block?: string): string => fingerprint(wordsOfBlock(block));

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
    const text = stripLabels(textOf(article, range), ["unmerged"]).replace(/^ (?=\()/, "");
    return { ...range, lines: text.split("\n") };
  });
  const outdated = editable.filter(({ words, sources }) =>
    successors.some(
      ({ id, supersedes }) => supersedes.includes(fingerprint(words)) && !sources.some((source) => source.id === id),
    ),
  );
  return removeRanges(parseArticle(spliceAll(exact, unlabelled)), outdated.map(rangeOf));
}
