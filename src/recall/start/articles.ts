// Shares the room between the articles' names and their text. Articles are taken in one fixed order, and the last is
// cut where the room ends, so one more article takes from the others only about its own size.

import { takeFitting } from "../../base/text.ts";
import { agentPath, withStaleLabel } from "../shown.ts";
import { type Candidate, listChars, listSections, nameChars, summaryChars } from "./names.ts";
import { leadingPiece, type Section, type Setting, sizeOf } from "./parts.ts";

/** `prints` stand for the lines that the sections hold. */
export type Chosen = { sections: Section[]; prints: string[] };

/** Summaries may take this share of the room, but no more than this share of what does not fit. */
const SUMMARY_SHARE = 0.2;
const MIN_CUT_CHARS = 150;
/** The start of such a line must not be shown without its end. */
const LABELLED = /\((?:stale|planned|unverified|doubted|unmerged)\b/;

export function chooseArticles(candidates: Candidate[], room: number, setting: Setting): Chosen {
  const overflow = candidates.reduce((sum, { chars }) => sum + chars, 0) - room;
  const all = overflow <= 0 ? takeText(candidates, room, () => 0, setting) : undefined;
  if (all?.isComplete) return all;

  const free = room - listChars(candidates, setting);
  const forSummaries = Math.min(
    charsOfSummaries(candidates, free),
    SUMMARY_SHARE * Math.min(room, Math.max(0, overflow)),
  );
  const { sections, prints } = takeText(free > 0 ? candidates : [], free - forSummaries, nameChars, setting);
  const left = sections.reduce((rest, section) => rest - sizeOf(section), room);
  return { sections: [...listSections(candidates.slice(sections.length), left, setting), ...sections], prints };
}

/** Of the articles whose text would not fit into `room`. */
function charsOfSummaries(candidates: Candidate[], room: number): number {
  let [text, summaries] = [0, 0];
  for (const candidate of candidates) {
    text += candidate.chars;
    if (text > room) summaries += summaryChars(candidate);
    if (summaries > room) break;
  }
  return summaries;
}

/** `refund` is the room that an article frees by leaving the list of names. */
function takeText(
  candidates: Candidate[],
  room: number,
  refund: (candidate: Candidate) => number,
  { root, wording }: Setting,
): Chosen & { isComplete: boolean } {
  const chosen: Chosen = { sections: [], prints: [] };
  let left = room;
  for (const candidate of candidates) {
    const { rows, prints } = readRows(candidate);
    const head = `File: ${agentPath(root, candidate.lookup.project, candidate.path)}`;
    const whole: Section = { name: "articles", head, text: rows.join("\n") };
    left += refund(candidate) - sizeOf(whole);
    if (left >= 0 && rows.length > 0) {
      chosen.sections.push(whole);
      chosen.prints.push(...prints(rows.length));
      continue;
    }
    const { text, wholeRows } = cutRows(rows, whole.text.length + left - wording.cut.length - 1);
    if (text.length >= MIN_CUT_CHARS) {
      chosen.sections.push({ ...whole, text: `${text}\n${wording.cut}` });
      chosen.prints.push(...prints(wholeRows));
    }
    return { ...chosen, isComplete: false };
  }
  return { ...chosen, isComplete: true };
}

/** The rows that fit, and the start of the next if that is a long one. */
function cutRows(rows: string[], room: number): { text: string; wholeRows: number } {
  const kept = takeFitting(rows, room);
  const next = rows[kept.length] ?? "";
  const spare = room - kept.join("\n").length - 1;
  const piece = spare > 2 * MIN_CUT_CHARS && !LABELLED.test(next) ? [leadingPiece(next, spare)] : [];
  return { text: [...kept, ...piece].join("\n"), wholeRows: kept.length };
}

/** The article as it is shown, and the prints of the lines in its first rows. */
function readRows({ lookup, path }: Candidate): { rows: string[]; prints: (rows: number) => string[] } {
  const { rows: plain = [], passages = [] } = lookup.digest(path) ?? {};
  const rows = [...plain];
  for (const { row, words } of passages) rows[row] = withStaleLabel(rows[row] ?? "", lookup.staleReason(path, words));
  return { rows, prints: (shown) => passages.filter(({ row }) => row < shown).map(({ print }) => print) };
}
