// The page's frame, and which screen the URL's fragment stands for.
import { route } from "../data.ts";
import { articles, button, data, el, folderOf, pageLink } from "./dom.ts";
import { graph } from "./graph.ts";
import { allArticles, article, doubts, overview } from "./pages.ts";
import { search } from "./search.ts";
import { timeline } from "./timeline.ts";
import { drafts, nextSession } from "./upcoming.ts";

const SCREENS = new Map<string, { label?: string; show: () => Node[] }>([
  ["", { label: "Overview", show: overview }],
  ["articles", { label: "Articles", show: allArticles }],
  ["graph", { label: "Graph", show: graph }],
  ["timeline", { label: "Timeline", show: () => timeline("Timeline", data.entries) }],
  ["drafts", { label: data.drafts.length > 0 ? `Drafts (${data.drafts.length})` : "Drafts", show: drafts }],
  ["next", { label: "Next session", show: nextSession }],
  ["doubts", { show: doubts }],
]);
/** Keys that come faster than this are searched together. */
const TYPING_MS = 40;

const main = el("main", [], { tabindex: "-1" });
const box = el("input", [], { type: "search", placeholder: "Search  /", "aria-label": "Search" }) as HTMLInputElement;

function screenFor(parts: URLSearchParams): Node[] {
  const page = data.pages.find(({ path }) => path === parts.get("page"));
  const entries = data.entries.filter(({ id, log }) => id === parts.get("entry") || log === parts.get("log"));
  if (page) return article(page);
  if (entries.length > 0) return timeline(parts.get("log") ?? "Source entry", entries);
  if (parts.get("q")?.trim()) return search(parts.get("q") ?? "");
  return SCREENS.get(parts.get("show") ?? "")?.show() ?? overview();
}

function show(): void {
  const parts = new URLSearchParams(location.hash.slice(1));
  main.replaceChildren(...screenFor(parts));
  document.title = `${main.querySelector("h1")?.textContent} · ${data.project} memory`;
  box.value = parts.get("q") ?? "";
  const here = route({ page: parts.get("page") ?? "", show: parts.get("show") ?? "" });
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.getAttribute("href") === here && (here !== "#" || parts.size === 0);
    link.ariaCurrent = current ? "page" : null;
    if (current) link.scrollIntoView({ block: "nearest" });
  }
  scrollTo(0, 0);
  [...main.querySelectorAll<HTMLElement>("[data-at]")].find((h) => h.dataset.at === parts.get("at"))?.scrollIntoView();
}

function sidebar(): HTMLElement {
  const folders = [...new Set(articles.map(folderOf))].sort();
  const groups = folders.flatMap((folder) => {
    const pages = articles.filter((page) => folderOf(page) === folder);
    return [
      folder !== "" && el("h2", folder),
      el(
        "ul",
        pages.map((page) => el(page.stale > 0 ? "li.flagged" : "li", pageLink(page))),
      ),
    ];
  });
  return el("nav.sidebar", groups, { "aria-label": "Articles" });
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

let typing: number | undefined;
function searchNow(): void {
  clearTimeout(typing);
  // One step of history for a whole search, not one for each key.
  history[location.hash.startsWith("#q=") ? "replaceState" : "pushState"](null, "", route({ q: box.value }));
  show();
}

function onKey(event: KeyboardEvent): void {
  const inBox = event.target === box;
  if (inBox && (event.key === "Enter" || event.key === "ArrowDown")) searchNow();
  const stops = [box, ...main.querySelectorAll<HTMLElement>(".hits a")];
  const place = stops.indexOf(event.target as HTMLElement);
  if (event.key === "/" && !inBox) box.select();
  else if (event.key === "Enter" && inBox) stops[1]?.click();
  else if (event.key === "ArrowDown" && place >= 0) stops[place + 1]?.focus();
  else if (event.key === "ArrowUp" && place > 0) stops[place - 1]?.focus();
  else return;
  event.preventDefault();
}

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
box.addEventListener("input", () => {
  clearTimeout(typing);
  typing = window.setTimeout(searchNow, TYPING_MS);
});
addEventListener("keydown", onKey);
addEventListener("hashchange", () => {
  show();
  main.focus({ preventScroll: true });
});
show();
