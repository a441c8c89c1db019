// The list of the articles that a session is not given whole.

import { groupBy } from "../../base/lists.ts";
import { escapeTags } from "../../base/template.ts";
import { stripControls, takeFitting } from "../../base/text.ts";
import type { Lookup } from "../lookup/lookup.ts";
import type { Listed } from "../lookup/overview.ts";
import { agentPath } from "../shown.ts";
import { type Section, type Setting, sizeOf } from "./parts.ts";
import type { Wording } from "./wording.ts";

/** An article of one of the session's wikis. It is `linked` where the part of the index that is shown names it. */
export type Candidate = Listed & { lookup: Lookup; linked: boolean };

/** A part can end only between lines, so a folder's names are spread over several. */
const NAMES_PER_LINE = 40;
const MAX_COUNTS_SHARE = 0.5;
/** Until `clean`, since a file's name may hold a line feed. */
const LINE_END = "\0";

const describe = ({ path, about }: Listed): string => `- ${path}: ${about}`;

/** What an article takes in the list by name alone, and what its summary adds to that. */
export const nameChars = ({ name, linked }: Candidate): number => (linked ? 0 : name.length + 2);
export const summaryChars = (article: Candidate): number =>
  article.linked ? 0 : describe(article).length + 1 - nameChars(article);

/** The room that the list needs to name them all. */
export function listChars(candidates: Candidate[], setting: Setting): number {
  const lists = listsOf(candidates, setting).map(({ head, own }) => head.length + byName(own).length + 3);
  return lists.reduce((sum, chars) => sum + chars, sizeOf(hintOf(setting)));
}

/** The names of those that the index does not link, and how to search. */
export function listSections(candidates: Candidate[], room: number, setting: Setting): Section[] {
  if (candidates.length === 0) return [];
  const hint = hintOf(setting);
  const lists = listsOf(candidates, setting);
  const free = lists.reduce((rest, { head }) => rest - head.length - 3, room - sizeOf(hint));
  const needs = lists.map(({ own }) => (lists.length > 1 ? byName(own).length : 1));
  const total = needs.reduce((sum, need) => sum + need, 0);
  const sections = lists.map(({ head, own }, index): Section => {
    const share = Math.floor((free * (needs[index] ?? 0)) / total);
    return { name: "articles", head, text: clean(listNames(own, share, setting.wording)) };
  });
  return [...sections, hint];
}

const hintOf = ({ wording, command }: Setting): Section => ({
  name: "articles",
  head: "",
  text: wording.search(command),
});

/** One list for each folder that pages are read from. In team mode, those with unmerged changes have their own. */
function listsOf(candidates: Candidate[], { root, wording }: Setting): { head: string; own: Candidate[] }[] {
  const sourceOf = ({ lookup: { project }, path }: Candidate): unknown =>
    project.standIn?.(`${project.knowledgeDir}/${path}`) ? project.standIn : project;
  const unlinked = candidates.filter(({ linked }) => !linked);
  return [...groupBy(unlinked, sourceOf).values()].map((own) => {
    const [{ lookup, path }] = own;
    const segments = agentPath(root, lookup.project, path).split("/");
    return { head: wording.articles(segments.slice(0, -path.split("/").length).join("/")), own };
  });
}

/** The first have their summaries while there is room. The last are only counted if there is none for their names. */
function listNames(articles: Candidate[], room: number, wording: Wording): string {
  let spare = room - byName(articles).length;
  if (spare < 0) return byFolder(articles, room, wording);
  const plain = articles.findIndex((article) => {
    spare -= summaryChars(article);
    return spare < 0;
  });
  if (plain < 0) return articles.map(describe).join(LINE_END);
  return [...articles.slice(0, plain).map(describe), byName(articles.slice(plain))].join(LINE_END);
}

function byName(articles: Listed[]): string {
  const lines: string[] = [];
  for (const [folder, own] of groupBy(articles, ({ folder }) => folder)) {
    const names = own.map(({ name }) => name);
    while (names.length > 0) lines.push(`- ${folder}: ${names.splice(0, NAMES_PER_LINE).join(", ")}`);
  }
  return lines.join(LINE_END);
}

function byFolder(articles: Candidate[], room: number, wording: Wording): string {
  const countsOf = (rest: Listed[]): string => {
    const folders = [...groupBy(rest, ({ folder }) => folder)].sort(([, a], [, b]) => b.length - a.length);
    const lines = folders.map(([folder, own]) => `- ${folder}: ${wording.more(own.length)}`);
    const shown = takeFitting(lines, room * MAX_COUNTS_SHARE);
    const others = folders.slice(shown.length).reduce((sum, [, own]) => sum + own.length, 0);
    return (others > 0 ? [...shown, wording.more(others)] : shown).join(LINE_END);
  };
  // The counts of all take at least as much room as those of the rest will.
  let spare = room - countsOf(articles).length - 1;
  const named = new Map<string, number>();
  const firstUnnamed = articles.findIndex((article) => {
    const before = named.get(article.folder) ?? 0;
    named.set(article.folder, before + 1);
    spare -= nameChars(article) + (before % NAMES_PER_LINE === 0 ? article.folder.length + 3 : 0);
    return spare < 0;
  });
  return [byName(articles.slice(0, firstUnnamed)), countsOf(articles.slice(firstUnnamed))]
    .filter(Boolean)
    .join(LINE_END);
}

function clean(list: string): string {
  return escapeTags(stripControls(list.replace(/[\n\t]/g, " ").replaceAll(LINE_END, "\n")));
}
