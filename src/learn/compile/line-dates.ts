// How old each line is, and whether the code has left it behind, as the model is shown it: `⟦2026-01-21, stale: …⟧`.

import fs from "node:fs";
import { ifExists, isInside } from "../../base/files.ts";
import { clip } from "../../base/text.ts";
import { believedDate, localDate } from "../../base/time.ts";
import { findCheckout } from "../../git/checkout.ts";
import { firstWritten } from "../../git/log.ts";
import { readProvenance } from "../../project/articles.ts";
import type { Project } from "../../project/project.ts";
import { articleOf, type Block, rangeOf, statementsOf } from "../../wiki/article.ts";
import { fingerprint, LINE_LEAD } from "../../wiki/fingerprint.ts";
import type { Page } from "../../wiki/layout.ts";
import { isCompiled } from "../../wiki/provenance.ts";
import { type Source, stripLabels, stripSources } from "../../wiki/sources.ts";
import type { StaleReason } from "../code-checks.ts";

const MAX_REASON_CHARS = 200;

/** The date of a line. Empty where it has no source that can be believed, so that it is older than any entry. */
export function newestDate(sources: Pick<Source, "date">[]): string {
  const dates = sources.map(({ date }) => believedDate(date));
  return dates.sort().at(-1) ?? "";
}

/**
 * The day on which a person wrote or reworded a line: by git, or until it is committed by its file. Empty for compile's
 * own words, which their sources date.
 */
export function dateByHand(project: Project, file: string, block: Block): string {
  const provenance = readProvenance(project, [{ text: block.sources.map(({ link }) => link).join(" ") }]);
  const isOnRecord = [...provenance.values()].some(({ prints }) => prints?.has(fingerprint(block.words)));
  if (isOnRecord || isCompiled(block, (id) => provenance.get(id))) return "";
  if (!findCheckout(project.root) || !isInside(project.root, file)) return "";
  const lines = stripLabels(stripSources(block.text)).split("\n");
  const [longest = ""] = lines.map((line) => line.replace(LINE_LEAD, "").trim()).sort((a, b) => b.length - a.length);
  const at = firstWritten(project, longest, project.knowledgeDir) ?? ifExists(() => fs.statSync(file).mtime);
  return at ? believedDate(localDate(at)) : "";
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
