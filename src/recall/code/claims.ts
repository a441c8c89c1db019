// The places where the wiki says that the code holds something which the work tree does not.
import { oneLine } from "../../base/text.ts";

import { articleOf, type Block, everyBlock } from "../../wiki/article.ts";
import type { Page } from "../../wiki/layout.ts";
import { citationsIn, idOf } from "./citations.ts";
import { isPastSection, isRecord, type Setting, settingOf, tellsOfPast } from "./tense.ts";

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
  const article = articleOf(page);
  const record = isRecord(page);
  const claims = new Map<string, Claim>();
  for (const block of everyBlock(article)) {
    const day = dayOf(block);
    // Compile writes what holds now, whatever the article and the section are called.
    if (!day && (record || isPastSection(block))) continue;
    const passed = new Map<string, number>();
    // A span that is not among the words is in a label, such as the reason for a doubt.
    for (const { text: span, line } of block.spans.filter(({ text }) => block.words.includes(oneLine(text)))) {
      const nth = passed.get(span) ?? 0;
      passed.set(span, nth + 1);
      const id = citationsIn(span)
        .map(idOf)
        .findLast((each) => missing.has(each));
      const setting = id && settingOf(block.words, span, nth);
      if (!id || !setting || tellsOfPast(setting)) continue;
      const text = article.lines[line - 1] ?? "";
      claims.set(`${line} ${id}`, { file: page.file, line, text, span, id, setting, day, pending: isPending(block) });
    }
  }
  return [...claims.values()];
}

/** A row has its table's sources. */
function dayOf({ kind, sources, parent }: Block): string | undefined {
  const own = kind === "row" ? [...sources, ...(parent?.sources ?? [])] : sources;
  return own.map(({ date }) => date).sort()[0];
}

function isPending({ labels, parent }: Block): boolean {
  return "planned" in labels || "unmerged" in labels || (parent !== undefined && isPending(parent));
}
