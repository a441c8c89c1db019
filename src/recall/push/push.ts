// The few lines that an agent is given when it opens a file, meets an error or is prompted.

import type { Moment } from "../../agents/host.ts";
import { groupBy } from "../../base/lists.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import type { Passage } from "../lookup/digest.ts";
import type { Lookup } from "../lookup/lookup.ts";
import { agentPath, FRAME, staleLabel } from "../shown.ts";
import { WORDING } from "../start/wording.ts";
import { matchFile } from "./file.ts";
import { type Given, MAX_PUSHED_CHARS } from "./given.ts";
import type { Match } from "./match.ts";
import { matchText } from "./text.ts";

/** `line` counts from 1. */
export type PushedLine = { path: string; line: number; text: string };
/** `text` is empty where there is nothing to say. `prints` stand for the lines. */
export type Push = { text: string; lines: PushedLine[]; prints: string[] };
type Choice = { match: Match; passage: Passage };

const MAX_PUSH_CHARS = 1500;
const MAX_ARTICLES = 3;
const LINES_PER_ARTICLE = 3;
const MAX_WORDS_CHARS = 500;

/** Best first. */
export function findMatches(lookups: Lookup[], moments: Moment[]): Match[] {
  const matchesOf = (lookup: Lookup, moment: Moment): Match[] =>
    moment.kind === "file" ? matchFile(lookup, moment.path) : matchText(lookup, moment.text);
  const matches = lookups.flatMap((lookup) => moments.flatMap((moment) => matchesOf(lookup, moment)));
  return matches.sort((a, b) => b.score - a.score);
}

/** Each article's best line comes before any article's second. */
export function composePush(project: Project, matches: Match[], given: Given): Push {
  const room = Math.min(MAX_PUSH_CHARS, MAX_PUSHED_CHARS - given.pushedChars);
  let choices: Choice[] = [];
  for (let round = 0; round < LINES_PER_ARTICLE; round++) {
    for (const match of matches) {
      const passage = match.passages[round];
      if (!passage || given.prints.has(passage.print)) continue;
      if (choices.some((choice) => choice.passage.print === passage.print)) continue;
      const more = [...choices, { match, passage }];
      if (byArticle(project, more).size <= MAX_ARTICLES && render(project, more).length <= room) choices = more;
    }
  }
  const lines = [...byArticle(project, choices)].flatMap(([path, own]) =>
    own.map((choice) => ({ path, line: choice.passage.line, text: textOf(choice) })),
  );
  return {
    text: choices.length > 0 ? render(project, choices) : "",
    lines,
    prints: choices.map(({ passage }) => passage.print),
  };
}

function byArticle({ root }: Project, choices: Choice[]): Map<string, [Choice, ...Choice[]]> {
  const articles = groupBy(choices, ({ match }) => agentPath(root, match.lookup.project, match.path));
  for (const own of articles.values()) own.sort((a, b) => a.passage.line - b.passage.line);
  return articles;
}

function textOf({ match, passage }: Choice): string {
  const reason = match.lookup.staleReason(match.path, passage.words);
  const words = clip(oneLine(passage.words), MAX_WORDS_CHARS);
  return [words, passage.labels, reason && staleLabel(reason)].filter(Boolean).join(" ");
}

function render(project: Project, choices: Choice[]): string {
  const articles = [...byArticle(project, choices)].flatMap(([path, own]) => {
    const { title } = own[0].match.digest;
    const lines = own.map((choice) => {
      const { section, lead } = choice.passage;
      const place = [section !== title && section, lead].filter(Boolean).join(" › ");
      return `- ${place && `[${place}] `}${textOf(choice)}`;
    });
    return [`${path}: ${clip(title, 100)}`, ...lines];
  });
  return [FRAME.open, WORDING[project.config.language].push, ...articles, FRAME.close].join("\n");
}
