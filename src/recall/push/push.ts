// The few lines that an agent is given when it opens a file, meets an error or is prompted.

import type { Moment } from "../../agents/host.ts";
import type { Project } from "../../project/project.ts";
import { type Lookup, withLookups } from "../lookup/lookup.ts";
import { matchError } from "./error.ts";
import { matchFile } from "./file.ts";
import { type Given, MAX_PUSHED_CHARS } from "./given.ts";
import { CLOSE_SHARE, type Match } from "./match.ts";
import { matchPrompt } from "./prompt.ts";
import { type Choice, type Rendered, renderPush } from "./render.ts";

/** `text` is empty where there is nothing to say. `prints` stand for the lines. */
export type Push = Rendered & { prints: string[] };

const MAX_PUSH_CHARS = 1500;
const MAX_ARTICLES = 3;
const LINES_PER_ARTICLE = 3;
/** Above this, a better match does not crowd out the others any more. */
const SURE_SCORE = 2;

/** Best first. None where pushes are turned off. */
export function findMatches(project: Project, moments: Moment[], deadline?: number): Match[] {
  if (!project.config.recall) return [];
  const matchAll = (lookups: Lookup[]): Match[] => moments.flatMap((moment) => matchMoment(lookups, moment));
  return withLookups(project, matchAll, deadline).sort((a, b) => b.score - a.score);
}

/** Each line that cites a file is about it. Words in common are a guess, so only the best of those are taken. */
function matchMoment(lookups: Lookup[], moment: Moment): Match[] {
  if (moment.kind === "file") return lookups.flatMap((lookup) => matchFile(lookup, moment.path));
  const found = lookups.flatMap((lookup) => (moment.kind === "error" ? matchError : matchPrompt)(lookup, moment.text));
  const best = Math.min(SURE_SCORE, Math.max(...found.map(({ score }) => score)));
  return found
    .filter(({ score }) => score >= CLOSE_SHARE * best)
    .map((match) => ({ ...match, passages: match.passages.slice(0, LINES_PER_ARTICLE) }));
}

/** Each article's best new line comes first, then what those lines need, then the next best. */
export function composePush(project: Project, matches: Match[], given: Given): Push {
  const room = Math.min(MAX_PUSH_CHARS, MAX_PUSHED_CHARS - given.pushedChars);
  const choices: Choice[] = [];
  const isNew = ({ passage: { print } }: Choice): boolean =>
    !given.prints.has(print) && !choices.some(({ passage }) => passage.print === print);
  const take = (choice: Choice): boolean => {
    const tried = isNew(choice) && renderPush(project, [...choices, choice]);
    const fits = tried && tried.articles <= MAX_ARTICLES && tried.text.length <= room;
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
