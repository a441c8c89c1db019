// The page itself: its theme, its history and its frame.

import { route } from "../data.ts";
import { articles, button, data, el, folderOf, pageLink } from "./dom.ts";
import { SCREENS, screenFor, startAt } from "./screens.ts";

// Light or dark: the system's choice, until the reader makes one.

const THEME_KEY = "cwm-theme";
const { style } = document.documentElement;

/** A browser may deny a local file its storage. The choice then lasts until the page is loaded again. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

function switchTheme(): void {
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
}

// The browser's history. A screen that was left is kept as it stood, so going back finds it with nothing to restore.

type Visit = { nodes: Node[]; scroll: number; focused: Element | null };
/** `pushed` says that the step before this one is a screen of this page. `scroll` outlasts a reload. */
type Step = { id: number; pushed: boolean; scroll?: number };

const KEPT_VISITS = 50;

const visits = new Map<number, Visit>();
/** The id of the step that is on the screen. */
let shown: number | undefined;

const currentAddress = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));
const canGoBack = (): boolean => (history.state as Step | null)?.pushed === true;

/** Shows the screen of the present address. */
function show(): void {
  if (shown !== undefined) keep(shown);
  if (!history.state) history.replaceState({ id: Math.random(), pushed: false } satisfies Step, "");
  const { id, scroll } = history.state as Step;
  shown = id;
  const visit = visits.get(id);
  main.replaceChildren(...(visit?.nodes ?? screenFor(currentAddress())));
  updateFrame();
  if (!visit) startAt(main, currentAddress());
  const top = visit?.scroll ?? scroll;
  if (top !== undefined) scrollTo(0, top);
  const focused = visit?.focused;
  if (focused instanceof HTMLElement && main.contains(focused)) focused.focus({ preventScroll: true });
}

function go(href: string, how: "push" | "replace"): void {
  const step: Step = { id: Math.random(), pushed: how === "push" || canGoBack() };
  if (how === "replace") shown = undefined;
  history[how === "push" ? "pushState" : "replaceState"](step, "", href);
  show();
}

function keep(id: number): void {
  visits.delete(id);
  visits.set(id, { nodes: [...main.childNodes], scroll: scrollY, focused: document.activeElement });
  for (const old of [...visits.keys()].slice(0, -KEPT_VISITS)) visits.delete(old);
}

// The page's frame, its links and its keys.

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
  else go("#", "replace");
}

/** Returns whether the key meant something. */
function onKey({ key, target }: KeyboardEvent): boolean {
  const inBox = target === box;
  if (key === "/" && !inBox) box.select();
  else if (key === "Escape" && (inBox || isSearching())) leaveSearch();
  else return moveAmongHits(key, target === main && isSearching() ? box : (target as HTMLElement));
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

withStorage((storage) => style.setProperty("color-scheme", storage.getItem(THEME_KEY)));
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
history.scrollRestoration = "manual";
addEventListener("popstate", show);
addEventListener("beforeunload", () => history.replaceState({ ...history.state, scroll: scrollY }, ""));
show();
box.addEventListener("input", () => {
  clearTimeout(typing);
  typing = window.setTimeout(searchNow, TYPING_MS);
});
addEventListener("keydown", (event) => {
  const composing = event.isComposing || event.keyCode === COMPOSING_KEY;
  if (!composing && onKey(event)) event.preventDefault();
});
addEventListener("click", onClick);
