// The places where the wiki says that the code holds something which the work tree does not.

import { oneLine } from "../base/text.ts";
import { citationsIn, idOf } from "../text/citations.ts";
import { articleOf, everyBlock } from "../wiki/article.ts";
import type { Block } from "../wiki/blocks.ts";
import type { Page } from "../wiki/layout.ts";
import { detailsOf } from "../wiki/notes.ts";
import { isInPastColumn, isOfItsTime, isPastSection, type Setting, settingOf, tellsOfPast } from "./past.ts";

/**
 * `line` counts from 1, and `text` is that line. `day` is that of the block's oldest source. `pending` says that the
 * block is labelled as planned or unmerged.
 */
export type Claim = {
  file: string;
  line: number;
  text: string;
  span: string;
  id: string;
  setting: Setting;
  day?: string;
  pending: boolean;
};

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
  const { symptom } = detailsOf(block.words);
  const spans = block.spans.filter(({ text }) => text !== symptom && block.words.includes(oneLine(text)));
  return spans.flatMap(({ text: span, line }, index) => {
    const id = citationsIn(span)
      .map(idOf)
      .findLast((each) => missing.has(each));
    if (!id) return [];
    const nth = spans.slice(0, index).filter(({ text }) => text === span).length;
    const setting = settingOf(block.words, span, nth);
    if (tellsOfPast(setting) || isInPastColumn(block, span)) return [];
    const text = articleOf(page).lines[line - 1] ?? "";
    return { file: page.file, line, text, span, id, setting, day: dayOf(block), pending: isPending(block) };
  });
}

/** A row has its table's sources. */
function dayOf({ kind, sources, parent }: Block): string | undefined {
  const own = kind === "row" ? [...sources, ...(parent?.sources ?? [])] : sources;
  return own.map(({ date }) => date).sort()[0];
}

function isPending({ labels, parent }: Block): boolean {
  return "planned" in labels || "unmerged" in labels || (parent !== undefined && isPending(parent));
}
