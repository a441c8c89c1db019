// The screens that show text: the overview, articles, entries, drafts and the next session's start.

import { count } from "../../../base/text.ts";
import { route, type ViewDraft, type ViewEntry, type ViewPage } from "../data.ts";
import {
  articles,
  badgesOf,
  data,
  draftLink,
  el,
  entryLink,
  inBatches,
  markedLines,
  pageLink,
  pageList,
  pagesAt,
  prose,
  withCommas,
} from "./dom.ts";

const DOUBLE_CLICK_MS = 500;

export function overview(): Node[] {
  const total = (field: "stale" | "unconfirmed"): number => data.pages.reduce((sum, page) => sum + page[field], 0);
  const tile = (figure: number | string, label: string, show: string): HTMLElement =>
    el("a.tile", [el("strong", String(figure)), label], { href: route({ show }) });
  const counted = (amount: number, one: string, many: string, show: string): HTMLElement =>
    tile(amount, amount === 1 ? one : many, show);
  const index = data.pages[data.index];
  const { text, limit } = data.injection;
  return [
    el("h1", data.project),
    el("p.dim", `Project memory as of ${data.made}`),
    el("div.tiles", [
      counted(articles.length, "article", "articles", "articles"),
      counted(data.entries.length, "entry", "entries", "timeline"),
      counted(total("stale"), "stale line", "stale lines", "doubts"),
      tile(total("unconfirmed"), "unconfirmed", "doubts"),
      tile(`${Math.round((100 * text.length) / limit)}%`, "of the budget", "next"),
    ]),
    ...data.caveats.map((caveat) => el("p.caveat", caveat)),
    ...(index ? [el("h2", index.title), bodyOf(index)] : [pageList(articles)]),
  ];
}

export function allArticles(): Node[] {
  return [el("h1", count(articles.length, "article")), pageList(articles)];
}

export function doubts(): Node[] {
  const pages = data.pages.filter((page) => page.stale + page.unconfirmed > 0).sort((a, b) => b.stale - a.stale);
  const meaning =
    "A stale line cites code that has gone. An unconfirmed one is planned, unverified, doubted, corrected or from an unmerged branch.";
  const marked = pages.length > 0 ? pages.flatMap(markedIn) : [el("p", "No line is marked.")];
  return [el("h1", "Stale and unconfirmed"), el("p.dim", meaning), ...marked];
}

function markedIn(page: ViewPage): Node[] {
  const items = markedLines(prose(page.html)).map((line, place) => {
    const causes = [...(line.parentElement?.querySelectorAll(":scope > .cause") ?? [])];
    for (const source of line.querySelectorAll("a.source")) source.remove();
    const link = el("a", line.textContent ?? "", { href: route({ page: page.path, marked: String(place) }) });
    return el("li", [link, ...causes.flatMap((cause) => [" ", cause])]);
  });
  return [el("h2", pageLink(page)), el("ul.marked", items)];
}

export function notFound(what: string): Node[] {
  const list = el("a", "list of articles", { href: route({ show: "articles" }) });
  return [
    el("h1", "Not found"),
    el("p", `This page has no ${what}. It may have been moved or removed, or be newer than ${data.made}.`),
    el("p", ["Search for it above, or go to the ", list, "."]),
  ];
}

function bodyOf(page: ViewPage): HTMLElement {
  const body = prose(page.html);
  for (const heading of body.querySelectorAll<HTMLElement>(":is(h1, h2, h3, h4, h5, h6)[data-at]")) {
    const href = route({ page: page.path, at: heading.dataset.at ?? "" });
    heading.append(el("a.anchor", [], { href, "aria-label": "Link to this heading" }));
  }
  openSourcesOnClick(body);
  return body;
}

/** The source's own link serves the keyboard. This lets a pointer use the whole sentence, and still select its words. */
function openSourcesOnClick(body: HTMLElement): void {
  let waiting: number | undefined;
  body.addEventListener("mousedown", () => clearTimeout(waiting));
  body.addEventListener("click", ({ target, detail: clicks }) => {
    if (!(target instanceof Element) || clicks > 1 || target.closest("a") || getSelection()?.toString()) return;
    const source = target.closest(".sourced")?.querySelector<HTMLElement>("a.source");
    // The reader may go elsewhere meanwhile, or begin a search.
    const { state } = history;
    const isUndisturbed = (): boolean => history.state?.id === state?.id && !document.activeElement?.matches("input");
    waiting = window.setTimeout(() => isUndisturbed() && source?.click(), DOUBLE_CLICK_MS);
  });
}

export function article(page: ViewPage): Node[] {
  const draft = data.drafts.find(({ path }) => path === page.path);
  return [
    el("p.dim.path", [page.path, ...badgesOf(page)]),
    el("h1", page.title),
    ...(page.summaryHtml ? [prose(page.summaryHtml, "p.summary")] : []),
    ...(draft ? [el("p.caveat", [draftLink(draft, "A draft of this article"), " awaits review."])] : []),
    bodyOf(page),
    el("section.backlinks", [
      el("h2", "Linked from"),
      page.from.length > 0 ? pageList(pagesAt(page.from)) : el("p.dim", "No page links here."),
    ]),
  ];
}

const BATCH = { size: 100, label: "Show older entries" };
const MAX_UNFOLDED_LINKS = 5;

function card(entry: ViewEntry): HTMLElement {
  const { id, by, retracted, html, citedBy } = entry;
  const drafts = data.drafts.filter(({ entries }) => entries.includes(id)).map((draft) => draftLink(draft));
  const citing = pagesAt(citedBy).map((page) => pageLink(page, { cites: id }));
  const listed = (label: string, links: HTMLElement[]) =>
    links.length > 0 ? [` · ${label} `, ...withCommas(links)] : [];
  return el("article.entry", [
    el("h3", [entryLink(entry), retracted && el(`span.badge.${retracted}`, retracted)]),
    prose(html),
    el("p.dim", [el("code", id), by && ` by ${by}`, ...listed("Cited by", citing), ...listed("Drafted in", drafts)]),
    entry.logCitedBy.length > 0 && logCitations(entry),
  ]);
}

function logCitations({ log, logCitedBy }: ViewEntry): HTMLElement {
  const summary = el("summary", `Its whole log is linked from ${count(logCitedBy.length, "page")}`);
  const links = withCommas(pagesAt(logCitedBy).map((page) => pageLink(page, { cites: log })));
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

// What has not happened yet: drafts that await review, and the next session's start.

const LINE_KINDS: Record<string, string> = { "+": "ins", "-": "del", "@": "span.dim" };

export function drafts(shown: ViewDraft[]): Node[] {
  const hint = "Settle them with cwm review --accept or cwm review --reject.";
  return [
    el("h1", "Drafts"),
    el("p.dim", shown.length > 0 ? hint : "No drafts await review. cwm compile --pending makes them."),
    ...shown.map(draftCard),
  ];
}

function draftCard(draft: ViewDraft): HTMLElement {
  const page = data.pages.find(({ path }) => path === draft.path);
  const entries = data.entries.filter(({ id }) => draft.entries.includes(id));
  const lines = draft.diff.trimEnd().split("\n").slice(2);
  const shown = lines.map((line) => el(LINE_KINDS[line.charAt(0)] ?? "span", line));
  return el("section.draft", [
    el("h2.path", draftLink(draft)),
    el("p.dim", [
      ...(page ? ["Changes ", pageLink(page)] : ["A new article"]),
      entries.length > 0 && " · From ",
      ...withCommas(entries.map(entryLink)),
    ]),
    el("pre.diff", shown),
  ]);
}

export function nextSession(): Node[] {
  const { text, limit, parts } = data.injection;
  const frame = { name: "frame", chars: text.length - parts.reduce((sum, { chars }) => sum + chars, 0) };
  const figure = (amount: number): string => amount.toLocaleString("en");
  const shares = [...parts, frame];
  const keys = shares.map(({ name, chars }, place) => el(`span.hue${place}`, `${name} ${figure(chars)}`));
  const bars = shares.map(({ chars }, place) => {
    const bar = el(`span.hue${place}`);
    bar.style.width = `${(100 * chars) / limit}%`;
    return bar;
  });
  const room = ` of the ${figure(limit)} characters that CWM_MAX_CONTEXT_CHARS allows.`;
  return [
    el("h1", "What the next session is given"),
    el("p", [el("strong", figure(text.length)), room]),
    el("div.budget", bars, { "aria-hidden": "true" }),
    el("p.legend", keys),
    el("pre.injection", text),
  ];
}
