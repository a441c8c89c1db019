// The page's frame, its links and its keys.
import { route } from "../data.ts";
import { articles, button, data, el, folderOf, pageLink } from "./dom.ts";
import { SCREENS } from "./screens.ts";
import { restoreTheme, switchTheme } from "./theme.ts";
import { canGoBack, currentAddress, startVisits } from "./visits.ts";

/** Keys that come faster than this are searched together. */
const TYPING_MS = 40;
/** Safari ends a composition before it sends the key that ended it, and gives that key this code. */
const COMPOSING_KEY = 229;

const main = el("main", [], { tabindex: "-1" });
const box = el("input", [], { type: "search", placeholder: "Search  /", "aria-label": "Search" }) as HTMLInputElement;
const isSearching = (): boolean => currentAddress().has("q");
let typing: number | undefined;

function updateFrame(): void {
  const address = currentAddress();
  document.title = `${main.querySelector("h1")?.textContent} · ${data.project} memory`;
  const query = address.get("q") ?? "";
  if (box.value !== query) box.value = query;
  if (!isSearching() || document.activeElement !== box) main.focus({ preventScroll: true });
  const here = route({ page: address.get("page") ?? "", show: address.get("show") ?? "" });
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.getAttribute("href") === here && (here !== "#" || address.size === 0);
    link.ariaCurrent = current ? "page" : null;
    if (current) link.scrollIntoView({ block: "nearest" });
  }
}

function sidebar(): HTMLElement {
  const folders = [...new Set(articles.map(folderOf))].sort();
  const groups = folders.flatMap((folder) => {
    const pages = articles.filter((page) => folderOf(page) === folder);
    const items = pages.map((page) => el(page.stale > 0 ? "li.flagged" : "li", pageLink(page)));
    return [folder !== "" && el("h2", folder), el("ul", items)];
  });
  return el("nav.sidebar", groups, { "aria-label": "Articles" });
}

/** One step of history for a whole search, not one for each key. */
function searchNow(): void {
  clearTimeout(typing);
  if (box.value === (currentAddress().get("q") ?? "")) return;
  go(`#${new URLSearchParams({ q: box.value })}`, isSearching() ? "replace" : "push");
}

function leaveSearch(): void {
  clearTimeout(typing);
  main.focus({ preventScroll: true });
  if (!isSearching()) box.value = "";
  else if (canGoBack()) history.back();
}

/** Returns whether the key meant something. */
function onKey({ key, target }: KeyboardEvent): boolean {
  const inBox = target === box;
  if (key === "/" && !inBox) box.select();
  else if (key === "Escape" && (inBox || isSearching())) leaveSearch();
  else return moveAmongHits(key, target as HTMLElement);
  return true;
}

function moveAmongHits(key: string, from: HTMLElement): boolean {
  const opens = key === "Enter" && from === box;
  if (!opens && key !== "ArrowDown" && key !== "ArrowUp") return false;
  if (from === box) searchNow();
  const stops = [box, ...main.querySelectorAll<HTMLElement>(".hits a, .hits + .more:not([hidden])")];
  if (!stops.includes(from)) return false;
  const next = stops[stops.indexOf(from) + (key === "ArrowUp" ? -1 : 1)];
  next?.focus();
  if (opens) next?.click();
  return true;
}

/** The browser would do nothing for a link to the address that is already shown. */
function onClick(event: MouseEvent): void {
  const href = (event.target as Element).closest("a")?.getAttribute("href");
  if (!href?.startsWith("#") || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(href, href === (location.hash || "#") ? "replace" : "push");
}

restoreTheme();
const tabs = [...SCREENS].map(([name, { label }]) => label && el("a", label, { href: route({ show: name }) }));
document.body.append(
  el("header", [
    el("strong", data.project),
    el("nav.tabs", tabs, { "aria-label": "Screens" }),
    box,
    button("◐", switchTheme, { "aria-label": "Switch between light and dark" }),
  ]),
  // The content comes before the long list of articles, so that Tab reaches it first.
  main,
  sidebar(),
);
const go = startVisits(main, updateFrame);
box.addEventListener("input", () => {
  clearTimeout(typing);
  typing = window.setTimeout(searchNow, TYPING_MS);
});
addEventListener("keydown", (event) => {
  const composing = event.isComposing || event.keyCode === COMPOSING_KEY;
  if (!composing && onKey(event)) event.preventDefault();
});
addEventListener("click", onClick);
