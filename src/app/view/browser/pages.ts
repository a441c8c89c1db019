// The overview, and an article.
import { count } from "../../../base/text.ts";
import { route, type ViewPage } from "../data.ts";
import { articles, data, el, marksOf, pageList, pagesAt, prose } from "./dom.ts";

export function overview(): Node[] {
  const total = (field: "stale" | "unconfirmed"): number => data.pages.reduce((sum, page) => sum + page[field], 0);
  const tile = (figure: number | string, label: string, show: string): HTMLElement =>
    el("a.tile", [el("strong", String(figure)), label], { href: route({ show }) });
  const index = data.pages[data.index];
  const { text, limit } = data.injection;
  return [
    el("h1", data.project),
    el("p.dim", `Project memory as of ${data.made}`),
    el("div.tiles", [
      tile(articles.length, "articles", "articles"),
      tile(data.entries.length, "entries", "timeline"),
      tile(total("stale"), "stale lines", "doubts"),
      tile(total("unconfirmed"), "unconfirmed", "doubts"),
      tile(`${Math.round((100 * text.length) / limit)}%`, "of the budget", "next"),
    ]),
    ...data.caveats.map((caveat) => el("p.caveat", caveat)),
    ...(index ? [el("h2", index.title), prose(index.html)] : [pageList(articles)]),
  ];
}

export function allArticles(): Node[] {
  return [el("h1", count(articles.length, "article")), pageList(articles)];
}

export function doubts(): Node[] {
  const pages = data.pages.filter((page) => page.stale + page.unconfirmed > 0).sort((a, b) => b.stale - a.stale);
  return [
    el("h1", "Stale and unconfirmed"),
    el("p.dim", "A stale line cites code that has gone. An unconfirmed one is planned, or was never verified."),
    pages.length > 0 ? pageList(pages) : el("p", "No line is marked."),
  ];
}

export function article(page: ViewPage): Node[] {
  const body = prose(page.html);
  // The source's own link serves the keyboard; this lets a pointer use the whole sentence.
  body.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || target.closest("a") || getSelection()?.toString()) return;
    target.closest(".sourced")?.querySelector<HTMLElement>("a.source")?.click();
  });
  return [
    el("p.dim.path", [page.path, ...marksOf(page)]),
    el("h1", page.title),
    ...(page.summary ? [el("p.summary", page.summary)] : []),
    body,
    el("section.backlinks", [
      el("h2", "Linked from"),
      page.from.length > 0 ? pageList(pagesAt(page.from)) : el("p.dim", "No page links here."),
    ]),
  ];
}
