// The overview, and an article.
import { count } from "../../../base/text.ts";
import { route, type ViewPage } from "../data.ts";
import { articles, data, draftLink, el, markedLines, marksOf, pageLink, pageList, pagesAt, prose } from "./dom.ts";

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
  return [
    el("h1", "Stale and unconfirmed"),
    el(
      "p.dim",
      "A stale line cites code that has gone. An unconfirmed one is planned, unverified, doubted, corrected or from an unmerged branch.",
    ),
    ...(pages.length > 0 ? pages.flatMap(markedIn) : [el("p", "No line is marked.")]),
  ];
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
  return [
    el("h1", "Not found"),
    el("p", `This page has no ${what}. It may have been moved or removed, or be newer than ${data.made}.`),
    el("p", [
      "Search for it above, or go to the ",
      el("a", "list of articles", { href: route({ show: "articles" }) }),
      ".",
    ]),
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
    el("p.dim.path", [page.path, ...marksOf(page)]),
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
