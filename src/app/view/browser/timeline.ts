import { route, type ViewEntry } from "../data.ts";
import { button, el, pageLink, pagesAt, prose } from "./dom.ts";

const ENTRIES_AT_ONCE = 100;
const RESULTS: Record<string, string> = { used: "compiled", waiting: "not compiled" };

function card({ id, title, by, result, html, citedBy }: ViewEntry): HTMLElement {
  const citing = pagesAt(citedBy).flatMap((page, place) => [place === 0 ? "Cited by " : ", ", pageLink(page)]);
  return el("article.entry", [
    el("h3", [
      el("a", title || `Entry ${id}`, { href: route({ entry: id }) }),
      el(`span.badge.${result}`, RESULTS[result] ?? result),
    ]),
    prose(html),
    el("p.dim", [el("code", id), by && ` by ${by}`, citing.length > 0 && " · ", ...citing]),
  ]);
}

export function timeline(heading: string, entries: ViewEntry[]): Node[] {
  const list = el("div.timeline");
  let shown = 0;
  const showMore = (): void => {
    for (const entry of entries.slice(shown, shown + ENTRIES_AT_ONCE)) {
      if (entry.date !== entries[shown - 1]?.date) list.append(el("h2", entry.date));
      list.append(card(entry));
      shown++;
    }
    more.hidden = shown >= entries.length;
  };
  const more = button("Show older entries", showMore);
  showMore();
  return [el("h1", heading), entries.length > 0 ? list : el("p.dim", "No session has left an entry yet."), more];
}
