// What a sound plan has overlooked: old words that still stand, reasons that it drops, corrected lines that it leaves,
// and symptoms that it skips.

import type { Change } from "../../base/changes.ts";
import { clip, escapeRegExp, oneLine, overlaps, toLf } from "../../base/text.ts";
import { readCorrected } from "../../project/articles.ts";
import { readIndex } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { namesIn } from "../../text/identifiers.ts";
import { overlap } from "../../text/negation.ts";
import { rank } from "../../text/rank.ts";
import { articleOf, type Block, parseArticle, statementsOf } from "../../wiki/article.ts";
import { isCorrectedBy, mayBeCorrected } from "../../wiki/corrections.ts";
import type { Page } from "../../wiki/layout.ts";
import { namePattern } from "../../wiki/line-edits.ts";
import { detailsOf, hasSymptom } from "../../wiki/notes.ts";
import { stripSources } from "../../wiki/sources.ts";
import type { Checked, Workspace } from "./check.ts";
import type { Effect } from "./judge.ts";
import type { BatchNote, Edit } from "./plan.ts";

/** A line that still says what a plan replaced. `locked`: it is in the index or a curated block. */
export type OldWording = { path: string; line: number; text: string; locked: boolean };

/** Shorter text than this turns up by chance. */
const MIN_OLD_CHARS = 6;
const MAX_LINE_CHARS = 300;
/** A line says what a note does if it has this share of the note's words. */
const SAME_CURE_SHARE = 0.6;
const LIKELY_ARTICLES = 3;
const CORRECTED = "a later note corrects this";
const FORMER_NAME = /(?:formerly|previously|was|renamed from|ранее|раньше|бывш\S+) \S+/gi;

/** What an edit took out, and the names that it brought in. A line with one of those already tells of the change. */
type Outdated = { pattern: RegExp; newNames: string[] };

export function findOldWording(
  { wiki, pages }: Pick<Workspace, "wiki" | "pages">,
  effects: Effect[],
  changes: Change[],
): OldWording[] {
  const outdated = effects.flatMap(outdatedBy);
  const isOutdated = (text: string): boolean =>
    outdated.some(
      ({ pattern, newNames }) => text.search(pattern) >= 0 && !newNames.some((name) => text.includes(name)),
    );
  if (outdated.length === 0) return [];
  const index = readIndex(wiki);
  return [...pages, ...(index && "text" in index ? [index] : [])].flatMap((page) => {
    const text = toLf(changes.find(({ file }) => file === page.file)?.after ?? page.text);
    const found = text.split("\n").flatMap((line, at) => (isOutdated(line) ? { line, at } : []));
    const curated = found.length > 0 ? parseArticle(text).curated.ranges : [];
    return found.map(({ line, at }) => {
      const locked = page === index || overlaps(curated, { start: at, end: at + 1 });
      return { path: page.path, line: at + 1, text: clip(stripSources(line).trim(), MAX_LINE_CHARS), locked };
    });
  });
}

function outdatedBy({ edit, was, now }: Effect): Outdated[] {
  if (edit.op === "rename") return [{ pattern: namePattern(edit.from), newNames: [edit.to] }];
  if (edit.op !== "replace") return [];
  const [before, after, old] = [was.join(" "), now.join(" "), oneLine(edit.old)];
  const newNames = namesIn(after).filter((name) => !namesIn(before).includes(name));
  const hasGone = (name: string): boolean => after.replace(FORMER_NAME, "").search(namePattern(name)) < 0;
  // However much of the line was quoted, one name in the place of another is a rename.
  const renamed = newNames.length > 0 ? namesIn(before).filter(hasGone) : [];
  const isReplaced = old.length >= MIN_OLD_CHARS && !oneLine(edit.text).includes(old);
  return [
    ...renamed.map((name) => ({ pattern: namePattern(name), newNames })),
    ...(isReplaced ? [{ pattern: new RegExp(escapeRegExp(old)), newNames: [] }] : []),
  ];
}

const REASON = /(?:\b(?:because|since|so that|otherwise)|, (?:as|so)|потому что|так как|чтобы|иначе|[^\s:]:) (.+)/i;

/** The reasons that went with a replaced line, where the new line gives none. Only the model can tell if they hold. */
export function findDroppedReasons(effects: Effect[]): string[] {
  return effects.flatMap(({ edit, was, now, fresh }) => {
    if (edit.op !== "replace" || now.length === 0 || now.some((sentence) => REASON.test(sentence))) return [];
    const isDropped = (reason: string): boolean => {
      const { all, shared } = overlap(reason, fresh.map(({ words }) => words).join(" "));
      return shared * 2 < all;
    };
    const reasons = was.flatMap((sentence) => REASON.exec(sentence)?.[1] ?? []).filter(isDropped);
    return reasons.map((reason) => `${edit.path}: ${clip(reason, MAX_LINE_CHARS)}`);
  });
}

/** Edits that label each line which a used note corrects, and which the plan leaves as it is. */
export function doubtsForCorrected(project: Project, pages: Page[], notes: BatchNote[], checked: Checked): Edit[] {
  const cited = readCorrected(project, pages, notes);
  const touched = checked.effects.flatMap(({ old }) => old.map(({ words }) => words));
  return notes.flatMap((note, index) => {
    if (!checked.effects.some((effect) => effect.notes.includes(note))) return [];
    const isLeft = (block: Block): boolean =>
      !block.curated && !touched.includes(block.words) && isCorrectedBy(block, note, cited);
    const likely = pages.filter(({ text }) => mayBeCorrected(text, { notes: [note], cited }));
    return likely.flatMap((page) => {
      const left = statementsOf(articleOf(page)).filter(isLeft);
      return left.map(
        ({ text }): Edit => ({ op: "doubt", path: page.path, old: text, notes: [index + 1], reason: CORRECTED }),
      );
    });
  });
}

/** Edits that give the symptom of each skipped note to the line that already says what the note does. */
export function symptomsForSkipped(pages: Page[], notes: BatchNote[], { effects }: Checked): Edit[] {
  const touched = effects.flatMap(({ old }) => old.map(({ words }) => words));
  return notes.flatMap((note, index): Edit[] => {
    const { claim, symptoms } = detailsOf(note.text);
    if (symptoms.length === 0 || effects.some((effect) => effect.notes.includes(note))) return [];
    const likely = rank(pages, claim).found.slice(0, LIKELY_ARTICLES);
    const lines = likely.flatMap((page) =>
      statementsOf(articleOf(page)).map((block) => ({ page, block, ...overlap(claim, block.words) })),
    );
    const [best] = lines.sort((a, b) => b.shared - a.shared);
    if (!best || best.shared < best.all * SAME_CURE_SHARE) return [];
    const { kind, curated, words, text } = best.block;
    const lacksOne = symptoms.some((symptom) => !hasSymptom(detailsOf(words).symptoms, symptom));
    if (!lacksOne || kind !== "paragraph" || curated || touched.includes(words)) return [];
    touched.push(words);
    return [{ op: "symptom", path: best.page.path, old: text, notes: [index + 1] }];
  });
}
