// A note that corrects a line holds from its flush on. Until it is compiled, readers see the line with the note's words.

import { clip } from "../base/text.ts";
import { believedDate } from "../base/time.ts";
import { overlap } from "../text/negation.ts";
import { articleOf, type Block, statementsOf } from "./article.ts";
import { fingerprint } from "./fingerprint.ts";
import { hasNever } from "./guards.ts";
import type { Page } from "./layout.ts";
import type { Entry, LoggedNote } from "./log.ts";
import { detailsOf } from "./notes.ts";
import { renderLabels, withLabel } from "./sources.ts";

/** A note with its entry. `branch` is set while that is not merged. */
export type Correction = LoggedNote & { entry: Entry; branch?: string };
/** `notes` are oldest first. `cited` holds, by id, the entries that they correct. */
export type Corrections = { notes: Correction[]; cited: Map<string, Entry> };

const MAX_WORDS_CHARS = 400;

/** The note of an entry that a line most likely came from. */
export function noteBehind(words: string, entry: Entry | undefined): LoggedNote | undefined {
  return entry?.notes.toSorted((a, b) => overlap(words, b.text).shared - overlap(words, a.text).shared)[0];
}

/** Only the user's words correct a rule or a `Never:`, and nothing corrects a line that has been rewritten since. */
export function isCorrectedBy(block: Block, note: Correction, cited: Corrections["cited"]): boolean {
  const { words, sources, labels } = block;
  if (("rule" in labels || hasNever(words)) && !note.byUser) return false;
  if (sources.some(({ id, date }) => id === note.entry.id || believedDate(date) > note.entry.date)) return false;
  const isFromCorrectedNote = note.corrects?.some(
    ({ id, number }) =>
      sources.some((source) => source.id === id) && (!number || noteBehind(words, cited.get(id))?.number === number),
  );
  return Boolean(isFromCorrectedNote || note.correctsLines?.includes(fingerprint(words)));
}

/** A quick test that spares most pages the parser. A line that a person wrote could be on any page. */
export function mayBeCorrected(text: string, { notes }: Corrections): boolean {
  return notes.some(
    ({ corrects = [], correctsLines }) => correctsLines || corrects.some(({ id }) => text.includes(id)),
  );
}

/** A plan leaves the line true for now, and a guess only casts doubt on it. */
function labelOf({ status, text, branch }: Correction): string {
  const name = { confirmed: "corrected", planned: "to be replaced", unverified: "doubted" }[status];
  const words = clip(detailsOf(text).claim, MAX_WORDS_CHARS);
  return renderLabels({ [name]: branch ? `on branch ${branch}, ${words}` : words });
}

/** The page for reading, with the same line numbers. It is the same object where nothing in it is corrected. */
export function withCorrections(page: Page, corrections: Corrections): Page {
  if (!mayBeCorrected(page.text, corrections)) return page;
  const article = articleOf(page);
  const lines = [...article.lines];
  for (const block of statementsOf(article)) {
    const correction = corrections.notes.findLast((note) => isCorrectedBy(block, note, corrections.cited));
    // A code block has its labels below it, where a blank line has room for them.
    const at = block.kind === "code" ? (block.sourceLine?.start ?? block.end) : block.end - 1;
    const hasRoom = block.kind !== "code" || block.sourceLine || !lines[at]?.trim();
    if (correction && hasRoom) lines[at] = withLabel(lines[at] ?? "", labelOf(correction));
  }
  const text = lines.join("\n");
  return text === article.lines.join("\n") ? page : { ...page, text };
}

/** The text of a note that is not compiled yet, as readers see it. */
export function asCorrected(text: string, ref: LoggedNote & { id: string }, { notes }: Corrections): string {
  const isUsersOwn = ref.kind === "rule" || hasNever(ref.text);
  const correction = notes.findLast(
    ({ corrects = [], byUser }) =>
      (byUser || !isUsersOwn) && corrects.some(({ id, number = ref.number }) => id === ref.id && number === ref.number),
  );
  return correction ? `${text} ${labelOf(correction)}` : text;
}
