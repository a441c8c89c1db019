import { count } from "../../../base/text.ts";
import type { ViewEntry } from "../data.ts";
import { data, draftLink, el, entryLink, inBatches, pageLink, pagesAt, prose, withCommas } from "./dom.ts";

const BATCH = { size: 100, label: "Show older entries" };
const MAX_UNFOLDED_LINKS = 5;
const RESULTS: Partial<Record<ViewEntry["result"], string>> = {
  used: "compiled",
  waiting: "not compiled",
  drafted: "drafted, awaits review",
  skipping: "skipped, awaits review",
};

function card(entry: ViewEntry): HTMLElement {
  const { id, by, result, html, citedBy } = entry;
  const drafts = data.drafts.filter(({ entries }) => entries.includes(id)).map((draft) => draftLink(draft));
  const listed = (label: string, links: HTMLElement[]) =>
    links.length > 0 ? [` · ${label} `, ...withCommas(links)] : [];
  return el("article.entry", [
    el("h3", [entryLink(entry), el(`span.badge.${result}`, RESULTS[result] ?? result)]),
    prose(html),
    el("p.dim", [
      el("code", id),
      by && ` by ${by}`,
      ...listed("Cited by", pagesAt(citedBy).map(pageLink)),
      ...listed("Drafted in", drafts),
    ]),
    entry.logCitedBy.length > 0 && logCitations(entry),
  ]);
}

function logCitations({ logCitedBy }: ViewEntry): HTMLElement {
  const summary = el("summary", `Cited by ${count(logCitedBy.length, "page")}, through a link to the whole log`);
  const links = withCommas(pagesAt(logCitedBy).map(pageLink));
  return el("details.dim", [summary, ...links], logCitedBy.length > MAX_UNFOLDED_LINKS ? {} : { open: "" });
}

export function timeline(heading: string, entries: ViewEntry[]): Node[] {
  if (entries.length === 0) return [el("h1", heading), el("p.dim", "No session has left an entry yet.")];
  const list = el("div.timeline");
  const more = inBatches(list, entries, BATCH, (entry, place) =>
    entry.date === entries[place - 1]?.date ? [card(entry)] : [el("h2", entry.date), card(entry)],
  );
  return [el("h1", heading), list, more];
}
