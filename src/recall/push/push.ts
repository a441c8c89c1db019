// The few lines that an agent is given when it opens a file, meets an error or is prompted.

import type { Moment } from "../../agents/host.ts";
import { groupBy } from "../../base/lists.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import type { Passage } from "../lookup/digest.ts";
import { type Lookup, withLookups } from "../lookup/lookup.ts";
import { agentPath, FRAME, withStaleLabel } from "../shown.ts";
import { WORDING } from "../start/wording.ts";
import { matchError } from "./error.ts";
import { matchFile } from "./file.ts";
import { type Given, MAX_PUSHED_CHARS } from "./given.ts";
import { CLOSE_SHARE, type Match, type Weights } from "./match.ts";
import { matchPrompt } from "./prompt.ts";

/** `line` counts from 1. */
export type PushedLine = { path: string; line: number; text: string };
/** `text` is empty where there is nothing to say. `prints` stand for the lines. */
export type Push = { text: string; lines: PushedLine[]; prints: string[] };
type Choice = { match: Match; passage: Passage };

const MAX_PUSH_CHARS = 1500;
const MAX_ARTICLES = 3;
const LINES_PER_ARTICLE = 3;
/** Above this, a better match does not crowd out the others any more. */
const SURE_SCORE = 2;
const MAX_HEADING_CHARS = 100;
const MAX_WORDS_CHARS = 500;

/** Best first. */
export function findMatches(project: Project, moments: Moment[], deadline?: number): Match[] {
  const matchAll = (lookups: Lookup[]): Match[][] =>
    moments.map((moment) => lookups.flatMap((lookup) => matchMoment(lookup, moment)));
  const byMoment = withLookups(project, matchAll, deadline);
  const matches = byMoment.flatMap((found) => {
    const bar = Math.max(1, ...found.map(({ score }) => CLOSE_SHARE * Math.min(score, SURE_SCORE)));
    return found.filter(({ score }) => score >= bar);
  });
  return matches.sort((a, b) => b.score - a.score);
}

function matchMoment(lookup: Lookup, moment: Moment): Match[] {
  if (moment.kind === "file") return matchFile(lookup, moment.path);
  return moment.kind === "error" ? matchError(lookup, moment.text) : matchPrompt(lookup, moment.text);
}

/** Each article's best line comes first, then what those lines need, then the next best. */
export function composePush(project: Project, matches: Match[], given: Given): Push {
  const room = Math.min(MAX_PUSH_CHARS, MAX_PUSHED_CHARS - given.pushedChars);
  let choices: Choice[] = [];
  const offer = (match: Match, passage: Passage): boolean => {
    if (given.prints.has(passage.print) || choices.some((each) => each.passage.print === passage.print)) return false;
    const more = [...choices, { match, passage }];
    const fits = byArticle(project, more).size <= MAX_ARTICLES && render(project, more).length <= room;
    if (fits) choices = more;
    return fits;
  };
  for (let round = 0; round < LINES_PER_ARTICLE; round++) {
    const taken = matches.filter((match) => match.passages[round] && offer(match, match.passages[round] as Passage));
    for (const match of taken) {
      const needed = match.digest.passages.filter(({ line }) => match.passages[round]?.needs.includes(line));
      for (const passage of needed) offer(match, passage);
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
  const words = shorten(passage.words, match.sought);
  return withStaleLabel(`${words} ${passage.labels}`.trim(), reason);
}

/** A long line starts at the sentence, or the line of code, that holds the most of what was sought. */
function shorten(words: string, sought: Weights): string {
  const pieces = words.replace(/^\s*(?:```|~~~).*/gm, "").split(/(?<=[.!?]) |\n/);
  const whole = oneLine(pieces.join(" "));
  if (whole.length <= MAX_WORDS_CHARS) return whole;
  const worths = pieces.map((piece) =>
    [...sought].reduce(
      (sum, [term, worth]) => sum + (piece.toLowerCase().includes(term.replace(/^[=/]/, "")) ? worth : 0),
      0,
    ),
  );
  const best = worths.indexOf(Math.max(...worths));
  if (oneLine(pieces.slice(0, best + 1).join(" ")).length < MAX_WORDS_CHARS) return clip(whole, MAX_WORDS_CHARS);
  return clip(`… ${oneLine(pieces.slice(best).join(" "))}`, MAX_WORDS_CHARS);
}

function render(project: Project, choices: Choice[]): string {
  const articles = [...byArticle(project, choices)].flatMap(([path, own]) => {
    const { title, summary } = own[0].match.digest;
    const lines = own.flatMap((choice, index) => {
      const { section, columns } = choice.passage;
      const before = own[index - 1]?.passage;
      const heading =
        section && section !== title && section !== before?.section && `## ${clip(section, MAX_HEADING_CHARS)}`;
      return [heading, columns !== before?.columns && columns, `${columns ? "" : "- "}${textOf(choice)}`].filter(
        Boolean,
      );
    });
    return [`${path}: ${summary ?? clip(title, MAX_HEADING_CHARS)}`, ...lines];
  });
  return [FRAME.open, WORDING[project.config.language].push, ...articles, FRAME.close].join("\n");
}
