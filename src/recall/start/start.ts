// The text that a session starts with. It is filled once, the most needed first: the rules, the index, recent
// notes, the articles, and then any extra wikis. The same files always give the same text, which is how the hooks that each carry one part agree.

import { clip, takeFitting } from "../../base/text.ts";
import type { Config } from "../../project/config.ts";
import type { Lookup, Lookups } from "../lookup/lookup.ts";
import { agentPath, WORDING, withStaleLabel } from "../shown.ts";
import { addArticles, addNames, type Candidate, type Filling, sectionOf, standsApart } from "./articles.ts";
import { byUse } from "./focus.ts";
import { type Limits, Parts, type Section } from "./parts.ts";
import { addRules, listRules, roomForRules } from "./rules.ts";

export type StartRequest = Limits & {
  /** The folder that the session works in. */
  dir: string;
  /** How a shell runs cwm. */
  command: string;
  /** False where another hook prints the project's own index. */
  withIndex: boolean;
  /** Only the rules, the start of the index, and the articles' names. */
  mapOnly?: boolean;
};

/** `prints` stand for the lines that the parts hold. */
export type StartText = { parts: string[]; sections: Section[]; prints: string[]; rules: Share; articles: Share };
type Share = { given: number; all: number };

/** Whatever the setting, the index leaves this much for the frame, the warning, a count of articles and how to search. */
const BESIDE_INDEX_CHARS = 1000;
const MIN_INDEX_CHARS = 100;
const MAP_INDEX_SHARE = 0.4;
const NOTES_SHARE = 0.15;
const MAX_NOTES_CHARS = 3000;
/** Of the notes' room, where there are other notes too. */
const TODO_SHARE = 0.4;
/** About what the line that names an article's file takes. */
const FILE_LINE_CHARS = 100;
/** Extra wikis get this share of the room, and what the project's own leaves. */
const EXTRA_SHARE = 0.1;

export function buildStart(lookups: Lookups, request: StartRequest): StartText {
  const { root, config } = lookups[0].project;
  const wording = WORDING[config.language];
  const own = lookups.filter(({ project }) => !project.readBy);
  const extras = lookups.filter(({ project }) => project.readBy);
  const rules = listRules(own, { root, wording });
  const parts = new Parts({ ...request, room: Math.max(request.room, roomForRules(rules)) }, wording);
  const filling = { parts, root, wording, command: request.command, ruled: new Set<string>() };
  const given = addRules(filling, rules);
  filling.ruled = new Set(given.flatMap(({ prints }) => prints));

  parts.reserved = extras.length > 0 ? parts.left * EXTRA_SHARE : 0;
  const articles = addWikis(filling, own, request);
  parts.reserved = 0;
  articles.push(...addWikis(filling, extras, { ...request, withIndex: true }));
  const { texts, sections } = parts.finish();
  const all = lookups.reduce((sum, { overview }) => sum + overview().articles.length, 0);
  return {
    parts: texts,
    sections,
    prints: [...filling.ruled, ...articles.flat()],
    rules: { given: given.length, all: rules.length },
    articles: { given: articles.length, all },
  };
}

/** Returns what `addArticles` does. */
function addWikis(filling: Filling, lookups: Lookup[], request: StartRequest): string[][] {
  const { parts } = filling;
  const candidates: Candidate[] = [];
  for (const [place, lookup] of lookups.entries()) {
    const room = Math.floor((parts.left + parts.frameSize) / (lookups.length - place));
    const isMap = request.mapOnly || lookup.project.readBy !== undefined;
    const lines = place > 0 || request.withIndex ? addIndex(filling, lookup, room, isMap) : 0;
    for (const article of lookup.overview().articles) {
      candidates.push({ article, lookup, linked: (article.linkedAt ?? Infinity) <= lines });
    }
  }
  if (request.mapOnly) {
    addNames(filling, candidates);
    return [];
  }
  const forNotes = Math.min(MAX_NOTES_CHARS, parts.room * NOTES_SHARE, parts.left / 2) / lookups.length;
  for (const lookup of lookups) addNotes(filling, lookup, forNotes);
  const allFit = candidates.reduce((sum, { article }) => sum + article.chars + FILE_LINE_CHARS, 0) < parts.left;
  return addArticles(filling, allFit ? candidates : byUse(candidates, lookups, request.dir));
}

export function indexLimit({ maxIndexChars }: Config, room: number): number {
  return Math.min(maxIndexChars, Math.max(MIN_INDEX_CHARS, room - BESIDE_INDEX_CHARS));
}

/** Returns how many of its lines are shown. A map has only its start, and warns of nothing. */
function addIndex(filling: Filling, lookup: Lookup, room: number, isMap: boolean): number {
  const { parts, root, wording, ruled } = filling;
  const { project, staleReason } = lookup;
  const { path = "", text = "" } = lookup.overview().index ?? {};
  if (!text.trim()) return 0;
  const fitting = parts.reach(text, isMap ? room * MAP_INDEX_SHARE : room - BESIDE_INDEX_CHARS);
  const limit = Math.min(indexLimit(project.config, room), Math.max(MIN_INDEX_CHARS, fitting));
  const isCut = text.length > limit;
  const lines = isCut ? takeFitting(text.split("\n"), limit) : text.split("\n");
  const passages = (ruled.size > 0 && lookup.digest(path)?.passages) || [];
  const apart = passages.filter((passage) => standsApart(passage, passages, ruled));
  const isApart = (line: string): boolean => apart.some(({ words }) => line.includes(words) && line.includes("(rule"));
  const marked = lines.map((line) => (isApart(line) ? "" : withStaleLabel(line, staleReason(path, line))));
  const shown = (lines.length > 0 ? marked.join("\n") : clip(text, limit)).replace(/\n{3,}/g, "\n\n").trim();
  const file = agentPath(root, project, path);
  const warning = isCut && !isMap ? `${wording.warning(file, text.length, limit)}\n` : "";
  const ending = isCut && isMap ? `\n${wording.cut}` : "";
  parts.add({ ...sectionOf(filling, lookup, "index", `${warning}File: ${file}`), text: shown + ending });
  return lines.length;
}

/** What the logs hold that no article does yet. */
function addNotes({ parts, wording, command }: Filling, { overview }: Lookup, room: number): void {
  const fitted = (head: string, lines: string[], size: number): Section => {
    const empty: Section = { kind: "notes", head, text: "" };
    return { ...empty, text: parts.fitting(lines, size - parts.sizeOf(empty)).join("\n") };
  };
  const { notes, todos } = overview();
  const open = fitted(wording.todos(command), todos, notes.length > 0 ? room * TODO_SHARE : room);
  parts.add(fitted(wording.notes, notes, open.text ? room - parts.sizeOf(open) : room));
  parts.add(open);
}
