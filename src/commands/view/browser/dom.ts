import { route, type ViewData, type ViewDraft, type ViewEntry, type ViewPage } from "../data.ts";

type Child = Node | string | false | undefined;

export const data = JSON.parse(document.getElementById("data")?.textContent ?? "") as ViewData;
export const articles = data.pages.filter((_, place) => place !== data.index);

/** `name` is a tag with any classes, as in `p.dim`. Strings become text. */
export function el(name: string, children: Child | Child[] = [], attributes: Record<string, string> = {}): HTMLElement {
  const [tag = "div", ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  for (const child of [children].flat()) if (child) element.append(child);
  return element;
}

/** The only place where a string becomes markup: give it nothing but the HTML fields of the data. */
export function prose(html: string, name = "div.prose"): HTMLElement {
  return Object.assign(el(name), { innerHTML: html });
}

export function button(label: string, act: () => void, attributes: Record<string, string> = {}): HTMLElement {
  const element = el("button", label, { type: "button", ...attributes });
  element.addEventListener("click", act);
  return element;
}

/** `place` is what the address says of where to start: see `startAt`. */
export function pageLink(page: ViewPage, place: Record<string, string> = {}): HTMLElement {
  return el("a", page.title, { href: route({ page: page.path, ...place }) });
}

export function entryLink({ id, title }: ViewEntry): HTMLElement {
  return el("a", title || `Entry ${id}`, { href: route({ entry: id }) });
}

export function draftLink({ path }: ViewDraft, label = path): HTMLElement {
  return el("a", label, { href: route({ draft: path }) });
}

export function withCommas(links: HTMLElement[]): Child[] {
  return links.flatMap((link, place) => (place === 0 ? [link] : [", ", link]));
}

/** Fills `list` with the first `size` items, and returns the button that adds the next ones. */
export function inBatches<T>(
  list: HTMLElement,
  items: T[],
  { size, label }: { size: number; label: string },
  show: (item: T, place: number) => HTMLElement[],
): HTMLElement {
  let shown = 0;
  const addBatch = (): HTMLElement | undefined => {
    const added = items.slice(shown, shown + size).flatMap((item, offset) => show(item, shown + offset));
    list.append(...added);
    shown += size;
    more.hidden = shown >= items.length;
    return added[0];
  };
  const more = button(label, () => addBatch()?.querySelector("a")?.focus(), { class: "more" });
  addBatch();
  return more;
}

export function pagesAt(places: number[]): ViewPage[] {
  return places.flatMap((place) => data.pages[place] ?? []);
}

/** The lines of a rendered page that are stale or unconfirmed. */
export function markedLines(body: Element): Element[] {
  return [...body.querySelectorAll("span:is(.stale, .hedged):not(.badge)")];
}

export function badgesOf({ path, stale, unconfirmed }: ViewPage): Child[] {
  const badge = (kind: string, amount: number): Child =>
    amount > 0 && el(`a.badge.${kind}`, `${amount} ${kind}`, { href: route({ page: path, marked: kind }) });
  return [badge("stale", stale), badge("unconfirmed", unconfirmed)];
}

export function pageList(pages: ViewPage[]): HTMLElement {
  const cards = pages.map((page) => {
    const summary = page.summaryHtml ? prose(page.summaryHtml, "p.dim") : el("p.dim", page.path);
    return el("li", [pageLink(page), ...badgesOf(page), summary]);
  });
  return el("ul.cards", cards);
}

export function folderOf(page: ViewPage): string {
  return page.path.slice(0, Math.max(0, page.path.lastIndexOf("/")));
}
