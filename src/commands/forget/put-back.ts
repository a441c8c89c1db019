// A forgotten line may have replaced one that was true. This machine's stored plans still have that one.

import { toLf } from "../../base/text.ts";
import { diffBlocks } from "../../history/patch.ts";
import { applyEdits } from "../../history/patch-apply.ts";
import { listPlans, type StoredPlan } from "../../history/plans.ts";
import { type Place, planRemoval, type Removal } from "../../learn/compile/retracted.ts";
import type { Project } from "../../project/project.ts";
import { articleOf, parseArticle, rangeOf, textOf } from "../../wiki/article.ts";
import { setSummary } from "../../wiki/article-edit.ts";
import { fingerprint } from "../../wiki/fingerprint.ts";
import { describePage } from "../../wiki/frontmatter.ts";
import type { Page } from "../../wiki/layout.ts";
import { printOfHead } from "../../wiki/provenance.ts";
import { findRetracted, type Retractions, retractFrom } from "../../wiki/retraction.ts";
import type { Target } from "./target.ts";
import { quotes } from "./traces.ts";

/** The removal of what was retracted, in which a block that replaced another gives way to that one. */
export function planInWiki(
  project: Project,
  target: Target,
  pages: Page[],
  retractions: Retractions,
): Removal & { putBack: Place[] } {
  const removal = planRemoval(pages, retractions);
  const plans = listPlans(project, target.id);
  const results = pages
    .map((page) => putBackReplaced(page, plans, retractions))
    .filter(({ places }) => places.length > 0);
  const changes = removal.changes.map((change) => {
    const restored = results.find(({ page }) => page.file === change.file)?.page.exact;
    const after = restored ? retractFrom(restored, retractions) : change.after;
    return { ...change, after: after && withoutTellingSummary(after, target) };
  });
  return { ...removal, changes, putBack: results.flatMap(({ places }) => places) };
}

/** The page with each block that is about to be removed turned back into the block that it replaced. */
function putBackReplaced(page: Page, plans: StoredPlan[], retractions: Retractions): { page: Page; places: Place[] } {
  const changes = plans.flatMap((plan) => plan.changes.filter(({ file }) => file === page.file));
  if (changes.length === 0 || page.exact === undefined) return { page, places: [] };
  const going = findRetracted(articleOf(page), retractions).removed;
  const reversals = changes
    .flatMap(({ before, after }) => diffBlocks(before ?? "", after ?? ""))
    .flatMap(({ old, text, section, depth }) => {
      const [was, became] = [old, text].map((block) => parseArticle(block ?? "").blocks[0]);
      const block = was && going.find(({ words }) => fingerprint(words) === fingerprint(became?.words ?? ""));
      if (!block) return [];
      const place = { file: page.file, line: block.start + 1, text: was.words };
      return { place, edit: { old: textOf(articleOf(page), rangeOf(block)), text: old, section, depth } };
    });
  const exact = applyEdits(
    page.exact,
    page.exact,
    reversals.map(({ edit }) => edit),
  ).text;
  return { page: { ...page, exact, text: toLf(exact) }, places: reversals.map(({ place }) => place) };
}

/** A summary that compile wrote from the entry, and that repeats the forgotten words, gives way to the title. */
function withoutTellingSummary(exact: string, target: Target): string {
  const { title, summary = "" } = describePage({ path: "", text: toLf(exact) });
  const wasCompiled = target.entries.some(({ written }) => written?.some(({ print }) => print === printOfHead(exact)));
  return wasCompiled && quotes(summary, target) ? setSummary(exact, title) : exact;
}
