// Which screen an address stands for, and where on it the reader is to start.
import { data, el, markedLines } from "./dom.ts";
import { graph } from "./graph/graph.ts";
import { allArticles, article, doubts, drafts, nextSession, notFound, overview, timeline } from "./pages.ts";
import { markFound, search } from "./search.ts";

const DRAFTS_LABEL = data.drafts.length > 0 ? `Drafts (${data.drafts.length})` : "Drafts";

/** By the address's `show`. Those with a label have a tab. */
export const SCREENS = new Map<string, { label?: string; show: () => Node[] }>([
  ["", { label: "Overview", show: overview }],
  ["articles", { label: "Articles", show: allArticles }],
  ["graph", { label: "Graph", show: graph }],
  ["timeline", { label: "Timeline", show: () => timeline("Timeline", data.entries) }],
  ["drafts", { label: DRAFTS_LABEL, show: () => drafts(data.drafts) }],
  ["next", { label: "Next session", show: nextSession }],
  ["doubts", { show: doubts }],
]);

/** By the first key of an address. Each gives undefined for a value that names nothing. */
const KINDS = new Map<string, (value: string) => Node[] | undefined>([
  ["show", (name) => SCREENS.get(name)?.show()],
  ["q", search],
  ["page", (path) => showMatching(data.pages, "path", path, (pages) => pages.flatMap(article))],
  ["entry", (id) => showMatching(data.entries, "id", id, (entries) => timeline("Source entry", entries))],
  ["log", (log) => showMatching(data.entries, "log", log, (entries) => timeline(log, entries))],
  ["draft", (path) => showMatching(data.drafts, "path", path, drafts)],
]);

function showMatching<T>(items: T[], field: keyof T, value: string, show: (items: T[]) => Node[]): Node[] | undefined {
  const matching = items.filter((item) => item[field] === value);
  return matching.length > 0 ? show(matching) : undefined;
}

export function screenFor(address: URLSearchParams): Node[] {
  if (address.size === 0) return overview();
  const [kind, value] = [...address].find(([key]) => KINDS.has(key)) ?? ["", location.hash];
  return KINDS.get(kind)?.(value) ?? notFound(`${kind === "" || kind === "show" ? "screen" : kind} "${value}"`);
}

/** The line that cites an entry or a log, or a marked line: by its place among those, or the first of its kind. */
function findLine(main: HTMLElement, address: URLSearchParams): Element | null | undefined {
  const [cites, marked] = [address.get("cites"), address.get("marked")];
  const leadsThere = (link: HTMLAnchorElement): boolean =>
    [...new URLSearchParams(link.hash.slice(1)).values()].includes(cites ?? "");
  const source = cites && [...main.querySelectorAll<HTMLAnchorElement>(".prose a.source")].find(leadsThere);
  if (source) return source.closest(".sourced") ?? source;
  const kind = marked === "stale" ? ".stale" : ".hedged";
  return marked
    ? (markedLines(main)[Number(marked)] ?? markedLines(main).find((line) => line.matches(kind)))
    : undefined;
}

/** Scrolls a new screen to the heading or line that the address names, or to what a search found. */
export function startAt(main: HTMLElement, address: URLSearchParams): void {
  const [at, found] = [address.get("at"), address.get("found")];
  scrollTo(0, 0);
  const line = findLine(main, address);
  line?.classList.add("sought");
  const match = line ?? (found ? markFound(main, found) : undefined);
  const isLow = match && match.getBoundingClientRect().bottom > innerHeight * 0.75;
  match?.scrollIntoView({ block: isLow ? "center" : "nearest", inline: "nearest" });
  if (!at || !main.querySelector(".prose")) return;
  const places = [...main.querySelectorAll<HTMLElement>("[data-at]")];
  // Earlier releases wrote an anchor with its letters alone.
  const place =
    places.find(({ dataset }) => dataset.at === at) ??
    places.find(({ dataset }) => dataset.at?.replace(/[-_]/g, "") === at);
  if (place) place.scrollIntoView();
  else main.prepend(el("p.caveat", `This article has no heading "${at}".`));
}
