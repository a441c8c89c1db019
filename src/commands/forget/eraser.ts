// What any one text becomes when an entry is forgotten: the same for the wiki, its drafts and its history.

import type { Change } from "../../base/changes.ts";
import { oneLine, spliceAll, toLf } from "../../base/text.ts";
import { findCompiles } from "../../history/lost.ts";
import { type BlockEdit, blockEdits, invert, newlyCited, rebase } from "../../history/rebase.ts";
import { readProvenance } from "../../project/articles.ts";
import type { Project } from "../../project/project.ts";
import { articleOf, type Block, parseArticle, wordsOfBlock } from "../../wiki/article.ts";
import { setSummary } from "../../wiki/article-edit.ts";
import { fingerprint, LINE_LEAD } from "../../wiki/fingerprint.ts";
import { describePage } from "../../wiki/frontmatter.ts";
import { isDated, type Page } from "../../wiki/layout.ts";
import { forgetEntry, withdrawNotes } from "../../wiki/log-edit.ts";
import { detailsOf, withDetails } from "../../wiki/notes.ts";
import { type Provenance, printOfHead } from "../../wiki/provenance.ts";
import { type Retractions, retractFrom, retractTriggers } from "../../wiki/retraction.ts";
import { renderLabels, renderSources } from "../../wiki/sources.ts";
import { type ForgetTarget, type Forgetting, quotes } from "./target.ts";

export type Eraser = {
  /** The text without the forgotten words, and with the lines that they had replaced. Null where the page goes too. */
  erase: (file: string, text: string | null) => string | null;
  /** The same, with nothing put back. */
  remove: (text: string | null) => string | null;
  /** The fingerprints of the blocks in which the entry corrected an older one. They go, though they cite both. */
  replacing: string[];
  /** The words of the line that a block had replaced, where that is known. */
  olderLine: (words: string) => string | undefined;
};

/** It adds `replacing` to the target's retraction. */
export function createEraser(project: Project, forgetting: Forgetting, pages: Page[]): Eraser {
  const { target, retractions, prints } = forgetting;
  const citing = pages.filter(({ text }) => text.includes(target.id));
  const own = citing.flatMap((page) => articleOf(page).blocks).filter((block) => isOwn(block, target.id, prints));
  const compiles = own.length > 0 ? findCompiles(project, target.id).map(({ changes }) => changes) : [];
  const replacements = compiles.flatMap(blockEdits).filter((edit) => isReplacement(edit, target.id, retractions));
  const older = new Map(replacements.map(({ old, text }) => [fingerprint(wordsOfBlock(text)), wordsOfBlock(old)]));

  const provenance = readProvenance(project, citing);
  const wordsBefore = (block: Block): string | undefined =>
    isOwn(block, target.id, prints) ? beforeSymptoms(block, target, provenance) : undefined;
  for (const block of own) {
    const words = wordsBefore(block);
    if (words) older.set(fingerprint(block.words), words);
  }
  const isCorrection = ({ words, sources }: Block): boolean => {
    const others = sources.filter(({ id }) => id !== target.id).map(({ id }) => provenance.get(id)?.prints);
    const print = fingerprint(words);
    return older.has(print) || (others.length > 0 && others.every((theirs) => theirs && !theirs.has(print)));
  };
  const replacing = own.filter(isCorrection).map(({ words }) => fingerprint(words));
  const retraction = retractions.get(target.id);
  if (retraction) retraction.replacing = new Set([...(retraction.replacing ?? []), ...replacing]);

  const remove = (text: string | null): string | null => {
    const rest = retractFrom(text, retractions);
    // A trigger outlives the line that it came with, where that was moved or retired.
    return rest && withoutTellingSummary(retractTriggers(rest, retractions), target);
  };
  return {
    erase(file, text) {
      if (!text?.includes(target.id)) return text && retractTriggers(text, retractions);
      if (isDated(file)) return eraseFromLog(file, text, forgetting);
      const restored = compiles.reduce((current, changes) => putBack(file, current, changes, forgetting), text);
      return remove(giveBack(restored, target.id, wordsBefore));
    },
    remove,
    replacing,
    olderLine: (words) => older.get(fingerprint(words)),
  };
}

/** Whether all of a block's words are still as compile wrote them from what is forgotten. */
function isOwn({ words, sources, labels, curated }: Block, id: string, prints: Set<string>): boolean {
  const cites = sources.some((source) => source.id === id);
  return cites && !curated && !("amended" in labels) && prints.has(fingerprint(words));
}

function isReplacement(edit: BlockEdit, id: string, retractions: Retractions): boolean {
  const cited = newlyCited(edit);
  const isFromIt = cited.includes(id) && cited.every((each) => each === id || retractions.get(each)?.whole);
  return isFromIt && edit.old !== undefined && edit.text !== undefined;
}

/** The inverse of the compile's replacements, rebased. A line from an unmerged branch has replaced nothing yet. */
function putBack(file: string, text: string, changes: Change[], { target, retractions, prints }: Forgetting): string {
  const own = parseArticle(text).blocks.filter((block) => isOwn(block, target.id, prints) && !block.labels.unmerged);
  const standing = new Set(own.map(({ words }) => fingerprint(words)));
  if (standing.size === 0) return text;
  const keep = (edit: BlockEdit): boolean =>
    isReplacement({ ...edit, old: edit.text, text: edit.old }, target.id, retractions) &&
    standing.has(fingerprint(wordsOfBlock(edit.old)));
  const onto = { read: (other: string) => (other === file ? text : null), articles: () => [file] };
  return rebase(invert(changes), onto, { keep }).changes.find((change) => change.file === file)?.after ?? text;
}

/** Another entry's words, where a block only gained the target's symptoms. To tell that takes no plan. */
function beforeSymptoms(block: Block, target: ForgetTarget, provenance: Map<string, Provenance>): string | undefined {
  const gained = target.said.flatMap((text) => detailsOf(text).symptoms);
  const details = detailsOf(oneLine(block.words));
  const symptoms = details.symptoms.filter((each) => !gained.includes(each));
  const words = withDetails({ ...details, symptoms });
  const isTheirs = block.sources.some(
    ({ id }) => id !== target.id && provenance.get(id)?.prints?.has(fingerprint(words)),
  );
  return isTheirs && symptoms.length < details.symptoms.length ? words : undefined;
}

/** The text in which those blocks have their earlier words again, and no longer cite the entry. */
function giveBack(text: string, id: string, wordsBefore: (block: Block) => string | undefined): string {
  const splices = parseArticle(text).blocks.flatMap((block) => {
    const words = wordsBefore(block);
    if (!words) return [];
    const lead = LINE_LEAD.exec(block.text)?.[0] ?? "";
    const sources = renderSources(block.sources.filter((source) => source.id !== id));
    const line = [lead + words, renderLabels(block.labels), sources].filter(Boolean).join(" ");
    return { start: block.start, end: block.end, lines: [line] };
  });
  return splices.length > 0 ? spliceAll(text, splices) : text;
}

function eraseFromLog(file: string, log: string, { target: { id, note }, unmarked }: Forgetting): string {
  return note === undefined ? forgetEntry(file, log, id, unmarked) : withdrawNotes(file, log, id, [note], unmarked);
}

/** A summary that compile wrote from the entry gives way to the title. If only one note goes, it must repeat that. */
function withoutTellingSummary(exact: string, target: ForgetTarget): string {
  const { title, summary = "" } = describePage({ path: "", text: toLf(exact) });
  const wasCompiled = target.entries.some(({ written }) => written?.some(({ print }) => print === printOfHead(exact)));
  return wasCompiled && (target.note === undefined || quotes(summary, target)) ? setSummary(exact, title) : exact;
}

export function eraseChange({ erase }: Eraser, { file, before, after }: Change): Change {
  return { file, before: erase(file, before), after: erase(file, after) };
}
