// Shares the room between the articles' text and a list of the others. Articles are taken in one fixed order, and the
// last is cut where the room ends, so one more article takes from the others only about its own size.

import { groupBy } from "../../base/lists.ts";
import { escapeTags, stripControls } from "../../base/text.ts";
import type { Passage } from "../lookup/digest.ts";
import type { Lookup } from "../lookup/lookup.ts";
import type { Listed } from "../lookup/overview.ts";
import { agentPath, type Wording, withStaleLabel } from "../shown.ts";
import { leadingPiece, type Parts, type Section } from "./parts.ts";

/** `root` is where paths start from, and `command` is how a shell runs cwm. `ruled` are the prints of the rules given. */
export type Filling = { parts: Parts; root: string; command: string; wording: Wording; ruled: Set<string> };

/** An empty section of a wiki, under a head that says where it is from. */
export function sectionOf({ wording }: Filling, { project }: Lookup, kind: Section["kind"], head: string): Section {
  const extra = project.readBy !== undefined;
  return { kind, head: extra ? head.replace(/:?$/, (colon) => ` ${wording.extra}${colon}`) : head, text: "", extra };
}

/** An article of one of the session's wikis. It is `linked` where the part of the index that is shown names it. */
export type Candidate = { article: Listed; lookup: Lookup; linked: boolean };

/** Summaries may take this share of the room, but no more than this share of what does not fit. */
const SUMMARY_SHARE = 0.2;
const MIN_CUT_CHARS = 150;
/** The start of such a line must not be shown without its end. */
const LABELLED =
  /\((?:stale|unchecked|the code differs|planned|unverified|doubted|unmerged|corrected|to be replaced)\b/;
/** A part can end only between lines, so a folder's names are spread over several. */
const NAMES_PER_LINE = 40;
const MAX_COUNTS_SHARE = 0.5;

/** Gives the first whole, and names the rest. Returns, for each that was given, the prints of its lines. */
export function addArticles(filling: Filling, candidates: Candidate[]): string[][] {
  const { parts } = filling;
  const forNames = listsOf(filling, candidates).reduce((sum, { size }) => sum + size, parts.sizeOf(hintOf(filling)));
  let forList = forNames + roomForSummaries(candidates, parts.left, forNames);
  const prints: string[][] = [];
  for (const candidate of forNames < parts.left ? candidates : []) {
    if (!candidate.linked) forList -= nameSize(parts, candidate.article);
    const added = addArticle(filling, candidate, parts.left - forList);
    if (!added) break;
    prints.push(added.prints);
    if (!added.isWhole) break;
  }
  addNames(filling, candidates.slice(prints.length));
  return prints;
}

/** Undefined where too little of it fits. */
function addArticle(
  filling: Filling,
  { lookup, article: { path } }: Candidate,
  room: number,
): { prints: string[]; isWhole: boolean } | undefined {
  const { parts, root, wording, ruled } = filling;
  const { rows: plain = [], passages = [] } = lookup.digest(path) ?? {};
  if (plain.length === 0) return undefined;
  const marked = [...plain];
  for (const { row, words } of passages)
    marked[row] = withStaleLabel(marked[row] ?? "", lookup.staleReason(path, words));
  const apart = new Set(passages.filter((passage) => standsApart(passage, passages, ruled)).map(({ row }) => row));
  if (apart.size > 0 && apart.size === passages.length) return { prints: [], isWhole: true };
  const shown = [...marked.keys()].filter((row) => !apart.has(row));
  const rows = shown.map((row) => marked[row] ?? "");
  const printsOf = (amount: number): string[] =>
    passages.filter(({ row }) => row < (shown[amount] ?? Infinity)).map(({ print }) => print);
  const head = `File: ${agentPath(root, lookup.project, path)}`;
  const whole = { ...sectionOf(filling, lookup, "articles", head), text: rows.join("\n") };
  if (parts.sizeOf(whole) <= room) {
    parts.add(whole);
    return { prints: printsOf(rows.length), isWhole: true };
  }
  const ending = `\n${wording.cut}`;
  const { text, wholeRows } = cutRows(parts, rows, room - parts.sizeOf({ ...whole, text: ending }));
  if (text.length < MIN_CUT_CHARS) return undefined;
  parts.add({ ...whole, text: text + ending });
  return { prints: printsOf(wholeRows), isWhole: false };
}

/** For the articles whose text will not fit. */
function roomForSummaries(candidates: Candidate[], room: number, forNames: number): number {
  let [texts, summaries] = [0, 0];
  for (const { article, linked } of candidates) {
    texts += article.chars;
    if (texts > room - forNames && !linked)
      summaries += article.about.length + article.folder.length + ".md- \n".length;
  }
  return Math.min(summaries, SUMMARY_SHARE * Math.min(room, Math.max(0, texts - room)));
}

/** The rows that fit, and the start of the next if that is a long one. */
function cutRows(parts: Parts, rows: string[], room: number): { text: string; wholeRows: number } {
  const kept = parts.fitting(rows, room);
  const next = rows[kept.length] ?? "";
  const spare = parts.reach(next, room - parts.sizeOf(`${kept.join("\n")}\n`));
  const piece = spare > 2 * MIN_CUT_CHARS && !LABELLED.test(next) ? [leadingPiece(next, spare)] : [];
  return { text: [...kept, ...piece].join("\n"), wholeRows: kept.length };
}

/** The names of those that the index does not link, and how to search. They take all the room that is left. */
export function addNames(filling: Filling, candidates: Candidate[]): void {
  if (candidates.length === 0) return;
  const { parts } = filling;
  if (!parts.has("search")) parts.add(hintOf(filling));
  const lists = listsOf(filling, candidates);
  const share = parts.left / lists.reduce((sum, { size }) => sum + size, 0);
  for (const { empty, articles, size } of lists) {
    const room = size * share - parts.sizeOf(empty);
    const lines = share >= 1 ? withSummaries(parts, articles, size * (share - 1)) : withCounts(filling, articles, room);
    // A file's name may hold a line feed.
    const text = lines.map((line) => line.replace(/[\n\t]/g, " ")).join("\n");
    parts.add({ ...empty, text: escapeTags(stripControls(text)) });
  }
}

const hintOf = ({ wording, command }: Filling): Section => ({
  kind: "search",
  head: "",
  text: wording.search(command),
});

/** `size` is the room that it takes by names alone. */
type List = { empty: Section; articles: Listed[]; size: number };

/** One list for each folder that pages are read from. In team mode, those with unmerged changes have their own. */
function listsOf(filling: Filling, candidates: Candidate[]): List[] {
  const { parts, root, wording } = filling;
  const sourceOf = ({ lookup: { project }, article }: Candidate): unknown =>
    project.standIn?.(`${project.knowledgeDir}/${article.path}`) ? project.standIn : project;
  const unlinked = candidates.filter(({ linked }) => !linked);
  return [...groupBy(unlinked, sourceOf).values()].map((own) => {
    const [{ lookup, article }] = own;
    const segments = agentPath(root, lookup.project, article.path).split("/");
    const head = wording.articles(segments.slice(0, -article.path.split("/").length).join("/"));
    const empty = sectionOf(filling, lookup, "names", head);
    const articles = own.map((each) => each.article);
    return { empty, articles, size: parts.sizeOf({ ...empty, text: byName(articles).join("\n") }) };
  });
}

const nameSize = (parts: Parts, { name }: Listed): number => parts.sizeOf(name) + ", ".length;

function byName(articles: Listed[]): string[] {
  const lines: string[] = [];
  for (const [folder, own] of groupBy(articles, ({ folder }) => folder)) {
    const names = own.map(({ name }) => name);
    while (names.length > 0) lines.push(`- ${folder}: ${names.splice(0, NAMES_PER_LINE).join(", ")}`);
  }
  return lines;
}

/** The first have their summaries, as far as the room that their names leave `spare` goes. */
function withSummaries(parts: Parts, articles: Listed[], spare: number): string[] {
  const lines: string[] = [];
  let left = spare;
  for (const article of articles) {
    const line = `- ${article.path}: ${article.about}`;
    left -= parts.sizeOf(`${line}\n`) - nameSize(parts, article);
    if (left < 0) break;
    lines.push(line);
  }
  return [...lines, ...byName(articles.slice(lines.length))];
}

/** The first by name, and the rest only counted. */
function withCounts({ parts, wording }: Filling, articles: Listed[], room: number): string[] {
  const countsOf = (rest: Listed[]): string[] => {
    const folders = [...groupBy(rest, ({ folder }) => folder)].sort(([, a], [, b]) => b.length - a.length);
    const lines = folders.map(([folder, own]) => `- ${folder}: ${wording.more(own.length)}`);
    const shown = parts.fitting(lines, room * MAX_COUNTS_SHARE);
    const others = folders.slice(shown.length).reduce((sum, [, own]) => sum + own.length, 0);
    return others > 0 ? [...shown, wording.more(others)] : shown;
  };
  // The counts of all take at least as much room as those of the rest will.
  let left = room - parts.sizeOf(`${countsOf(articles).join("\n")}\n`);
  const named = new Map<string, number>();
  const firstUnnamed = articles.findIndex((article) => {
    const before = named.get(article.folder) ?? 0;
    named.set(article.folder, before + 1);
    left -= nameSize(parts, article) + (before % NAMES_PER_LINE === 0 ? parts.sizeOf(`- ${article.folder}:`) : 0);
    return left < 0;
  });
  return [...byName(articles.slice(0, firstUnnamed)), ...countsOf(articles.slice(firstUnnamed))];
}

/** Whether the start text has this line among its rules, and its page reads well without it. */
export function standsApart(passage: Passage, all: Passage[], ruled: Set<string>): boolean {
  const { kind, print, needs, columns, line } = passage;
  const isNeeded = (): boolean => all.some((other) => other.needs.includes(line));
  return kind === "rule" && ruled.has(print) && needs.length === 0 && !columns && !isNeeded();
}
