// How old each line is, and whether the code has left it behind, as the model is shown it: `⟦2026-01-21, stale: …⟧`.

import { clip } from "../../base/text.ts";
import { believedDate } from "../../base/time.ts";
import { articleOf, rangeOf, statementsOf } from "../../wiki/article.ts";
import type { Page } from "../../wiki/layout.ts";
import type { Source } from "../../wiki/sources.ts";
import type { StaleReason } from "../code-checks.ts";

const MAX_REASON_CHARS = 200;

/** The date of a line. Empty where it has no source that can be believed, so that it is older than any entry. */
export function newestDate(sources: Pick<Source, "date">[]): string {
  return (
    sources
      .map(({ date }) => believedDate(date))
      .sort()
      .at(-1) ?? ""
  );
}

export function withAges(page: Page, stale: StaleReason[]): Page {
  const article = articleOf(page);
  const lines = [...article.lines];
  const own = stale.filter(({ file }) => file === page.file);
  for (const block of statementsOf(article)) {
    const reasons = own.filter(({ line }) => line > block.start && line <= block.end).map(({ reason }) => reason);
    const staleness = reasons.length > 0 && `stale: ${clip(reasons.join("; "), MAX_REASON_CHARS)}`;
    const age = [newestDate(block.sources), staleness].filter(Boolean).join(", ");
    if (age) lines[rangeOf(block).end - 1] += ` ⟦${age}⟧`;
  }
  return { ...page, text: lines.join("\n") };
}

/** A model may copy them with the line. */
export function stripAges(text: string): string {
  return text.replace(/ ?⟦(?:\d{4}-|stale: )[^⟧]*⟧/g, "");
}
