// The few lines that an agent is given when it opens a file, meets an error or is prompted.
import type { Moment } from "../../agents/host.ts";
import { groupBy } from "../../base/lists.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import type { Passage } from "../lookup/digest.ts";
import { findQuickly, type Lookup, withLookups } from "../lookup/lookup.ts";
import { agentPath, FRAME, WORDING, withStaleLabel } from "../shown.ts";
import { matchError, matchSymptoms } from "./error.ts";
import { matchFile } from "./file.ts";
import { type Given, isAtSymptom, linePrint, MAX_PUSHED_CHARS } from "./given.ts";
import { CLOSE_SHARE, type Match, type Weights } from "./match.ts";
import { matchPrompt } from "./prompt.ts";

/** `text` is empty where there is nothing to say. `prints` stand for the lines. */
export type Push = Rendered & { prints: string[] };

const MAX_PUSH_CHARS = 1500;
const MAX_ARTICLES = 3;
const LINES_PER_ARTICLE = 3;
const GUESSED_LINES = 2;
/** Above this, a better match does not crowd out the others any more. */
const SURE_SCORE = 2;

/** Best first, and those of extra wikis last. None where pushes are turned off. */
export function findMatches(project: Project, moments: Moment[], deadline?: number): Match[] {
  if (!project.config.recall) return [];
  const matchAll = (lookups: Lookup[]): Match[] =>
    moments.flatMap((moment) => lookups.flatMap((lookup) => matchMoment(lookup, moment)));
  const find: typeof findQuickly = moments.some(({ kind }) => kind === "prompt") ? withLookups : findQuickly;
  const placeOf = ({ lookup }: Match): number => (lookup.project.readBy ? 1 : 0);
  return find(project, matchAll, deadline).sort((a, b) => placeOf(a) - placeOf(b) || b.score - a.score);
}

/** Each line that cites a file is about it. Words in common are a guess, so only the best of those are taken. */
function matchMoment(lookup: Lookup, moment: Moment): Match[] {
  if (moment.kind === "file") return matchFile(lookup, moment.path);
  const bySymptom = matchSymptoms(lookup, moment.text);
  if (moment.kind === "output") return bySymptom;
  const found = (moment.kind === "error" ? matchError : matchPrompt)(lookup, moment.text);
  const best = Math.min(SURE_SCORE, Math.max(...found.map(({ score }) => score)));
  const guesses = found
    .filter(({ score }) => score >= CLOSE_SHARE * best)
    .map((match) => ({ ...match, passages: match.passages.slice(0, GUESSED_LINES) }));
  return [...bySymptom, ...guesses];
}

/** Each article's best new line comes first, then what those lines need, then the next best. */
export function composePush(project: Project, matches: Match[], given: Given): Push {
  const room = Math.min(MAX_PUSH_CHARS, MAX_PUSHED_CHARS - given.pushedChars);
  const choices: Choice[] = [];
  const isNew = ({ passage: { print } }: Choice): boolean =>
    !given.prints.has(print) && !choices.some(({ passage }) => linePrint(passage.print) === linePrint(print));
  const take = (choice: Choice): boolean => {
    const tried = isNew(choice) && renderPush(project, [...choices, choice]);
    const fits =
      tried &&
      tried.articles <= MAX_ARTICLES &&
      tried.text.length <= (isAtSymptom(choice.passage.print) ? MAX_PUSH_CHARS : room);
    if (fits) choices.push(choice);
    return fits;
  };
  const offers = matches.map((match) => match.passages.map((passage) => ({ match, passage })).filter(isNew));
  for (let round = 0; round < LINES_PER_ARTICLE; round++) {
    const taken = offers.flatMap((own) => own[round] ?? []).filter(take);
    for (const choice of taken.flatMap(neededBy)) take(choice);
  }
  return { ...renderPush(project, choices), prints: choices.map(({ passage }) => passage.print) };
}

function neededBy({ match, passage: { needs } }: Choice): Choice[] {
  return match.digest.passages.filter(({ line }) => needs.includes(line)).map((passage) => ({ match, passage }));
}

// The text of a push.

export type Choice = { match: Match; passage: Passage };
/** `line` counts from 1. */
export type PushedLine = { path: string; line: number; text: string };
/** `body` is the text without its frame. */
export type Rendered = { text: string; body: string[]; lines: PushedLine[]; articles: number };

const MAX_HEADING_CHARS = 100;
const MAX_WORDS_CHARS = 500;

function renderPush({ root, config }: Project, choices: Choice[]): Rendered {
  const articles = groupBy(choices, ({ match }) => agentPath(root, match.lookup.project, match.path));
  const wording = WORDING[config.language];
  const body: string[] = [];
  const lines: PushedLine[] = [];
  for (const [path, own] of articles) {
    const { title, summary } = own[0].match.digest;
    const origin = own[0].match.lookup.project.readBy ? ` ${wording.extra}` : "";
    body.push(`${path}${origin}: ${summary ?? clip(title, MAX_HEADING_CHARS)}`);
    let before: Pick<Passage, "section" | "columns"> = { section: title };
    for (const choice of own.sort((a, b) => a.passage.line - b.passage.line)) {
      const { passage } = choice;
      const text = textOf(choice);
      body.push(...whatStandsAbove(passage, before), passage.columns ? text : `- ${text}`);
      lines.push({ path, line: passage.line, text });
      before = passage;
    }
  }
  const hasRule = choices.some(({ match, passage }) => passage.kind === "rule" && !match.lookup.project.readBy);
  const text =
    body.length > 0 ? [FRAME.open, hasRule ? wording.pushWithRule : wording.push, ...body, FRAME.close].join("\n") : "";
  return { text, body, lines, articles: articles.size };
}

/** The heading and the table's head, unless the line before had them. */
function whatStandsAbove({ section, columns }: Passage, before: Pick<Passage, "section" | "columns">): string[] {
  return [
    ...(section && section !== before.section ? [`## ${clip(section, MAX_HEADING_CHARS)}`] : []),
    ...(columns && columns !== before.columns ? [columns] : []),
  ];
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
  const worthOf = (piece: string): number =>
    [...sought].reduce((sum, [term, worth]) => (piece.includes(term.replace(/^[=/]/, "")) ? sum + worth : sum), 0);
  const worths = pieces.map((piece) => worthOf(piece.toLowerCase()));
  const best = worths.indexOf(Math.max(...worths));
  if (oneLine(pieces.slice(0, best + 1).join(" ")).length < MAX_WORDS_CHARS) return clip(whole, MAX_WORDS_CHARS);
  return clip(`… ${oneLine(pieces.slice(best).join(" "))}`, MAX_WORDS_CHARS);
}
