// The places where the wiki says that the code holds something which the work tree does not.

import { oneLine } from "../base/text.ts";
import { citationsIn, idOf } from "../text/citations.ts";
import { articleOf, type Block, everyBlock } from "../wiki/article.ts";
import type { Page } from "../wiki/layout.ts";
import { detailsOf } from "../wiki/notes.ts";
import { partsOfCommands } from "./commands.ts";
import { isInPastColumn, isOfItsTime, isPastSection, type Surroundings, surroundingsOf, tellsOfPast } from "./past.ts";
import { TYPE_NAME } from "./work-tree.ts";

/**
 * `line` counts from 1, and `text` is that line. `day` is that of the block's oldest source. `pending` says that the
 * block is labelled as planned or unmerged, and `imported` that it was drawn from a commit or a document.
 */
export type Claim = {
  file: string;
  line: number;
  text: string;
  span: string;
  id: string;
  around: Surroundings;
  day?: string;
  pending: boolean;
  imported: boolean;
  block: Block;
};

const SHELL_BLOCK = /^[\s>*+-]*(?:```|~~~)\s*(?:(?:ba|z)?sh|shell|console)?\s*\n/;

/** All that a text may claim, by span, found without parsing it. */
export function possibleClaims(text: string): { span: string; id: string }[] {
  const pieces = text.split("`");
  return pieces.slice(1, -1).flatMap((span, at) => {
    const ids = [...namesOf(span), ...partsOfCommands(span, pieces[at]?.slice(-30), pieces[at + 2])];
    return ids.map((id) => ({ span, id }));
  });
}

export const possibleIds = (text: string): string[] => possibleClaims(text).map(({ id }) => id);

const namesOf = (span: string): string[] => (TYPE_NAME.test(span) ? [span] : citationsIn(span).map(idOf));

/** One for each span and line. What describes the past on purpose claims nothing. */
export function claimsIn(page: Page, missing: Set<string>): Claim[] {
  const record = isOfItsTime(page);
  // Compile writes what holds now, whatever the article and the section are called.
  const isOfToday = (block: Block): boolean => dayOf(block) !== undefined || !(record || isPastSection(block));
  const claims = everyBlock(articleOf(page))
    .filter(isOfToday)
    .flatMap((block) => claimsOfBlock(page, block, missing));
  return [...new Map(claims.map((claim) => [`${claim.line} ${claim.id}`, claim])).values()];
}

function claimsOfBlock(page: Page, block: Block, missing: Set<string>): Claim[] {
  // Neither a label, such as the reason for a doubt, nor a symptom says what the code holds.
  const { symptoms, origin } = detailsOf(block.words);
  const spans = spansOf(block).filter(
    ({ text }) => !symptoms.includes(text) && oneLine(block.words).includes(oneLine(text)),
  );
  const about = { file: page.file, block, day: dayOf(block), pending: isPending(block), imported: Boolean(origin) };
  return spans.flatMap(({ text: span, line }, index) => {
    const nth = spans.slice(0, index).filter(({ text }) => text === span).length;
    const around = block.kind === "code" ? { before: "", after: "" } : surroundingsOf(block.words, span, nth);
    const isMissing = (id: string): boolean => missing.has(id);
    const name = block.kind === "code" ? [] : namesOf(span).filter(isMissing).slice(-1);
    const ids = [...name, ...partsOfCommands(span, around.before, around.after).filter(isMissing)];
    if (ids.length === 0 || tellsOfPast(around) || isInPastColumn(block, span)) return [];
    const text = articleOf(page).lines[line - 1] ?? "";
    return ids.map((id) => ({ ...about, line, text, span, id, around }));
  });
}

/** Each command of a block of shell code counts as a span. */
function spansOf({ kind, text, start, spans }: Block): { text: string; line: number }[] {
  if (kind !== "code" || !SHELL_BLOCK.test(text)) return spans;
  return text.split("\n").map((line, index) => ({ text: line.trim(), line: start + index + 1 }));
}

/** A row has its table's sources. */
function dayOf({ kind, sources, parent }: Block): string | undefined {
  const own = kind === "row" ? [...sources, ...(parent?.sources ?? [])] : sources;
  return own.map(({ date }) => date).sort()[0];
}

function isPending({ labels, parent }: Block): boolean {
  return "planned" in labels || "unmerged" in labels || (parent !== undefined && isPending(parent));
}

/** The block that bears a block's labels and sources: for a row, its table. */
export const labelledBlock = (block: Block): Block => (block.kind === "row" && block.parent) || block;

/** `line` counts from 1. */
export function isInBlock(page: Page, block: Block, { file, line }: { file: string; line: number }): boolean {
  return file === page.file && line > block.start && line <= block.end;
}
