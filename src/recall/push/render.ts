// The text of a push.

import { groupBy } from "../../base/lists.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import type { Passage } from "../lookup/digest.ts";
import { agentPath, FRAME, withStaleLabel } from "../shown.ts";
import { WORDING } from "../start/wording.ts";
import type { Match, Weights } from "./match.ts";

export type Choice = { match: Match; passage: Passage };
/** `line` counts from 1. */
export type PushedLine = { path: string; line: number; text: string };
/** `body` is the text without its frame. */
export type Rendered = { text: string; body: string[]; lines: PushedLine[]; articles: number };

const MAX_HEADING_CHARS = 100;
const MAX_WORDS_CHARS = 500;

export function renderPush({ root, config }: Project, choices: Choice[]): Rendered {
  const articles = groupBy(choices, ({ match }) => agentPath(root, match.lookup.project, match.path));
  const body: string[] = [];
  const lines: PushedLine[] = [];
  for (const [path, own] of articles) {
    const { title, summary } = own[0].match.digest;
    body.push(`${path}: ${summary ?? clip(title, MAX_HEADING_CHARS)}`);
    let before: Pick<Passage, "section" | "columns"> = { section: title };
    for (const choice of own.sort((a, b) => a.passage.line - b.passage.line)) {
      const { passage } = choice;
      const text = textOf(choice);
      body.push(...whatStandsAbove(passage, before), passage.columns ? text : `- ${text}`);
      lines.push({ path, line: passage.line, text });
      before = passage;
    }
  }
  const text = body.length > 0 ? [FRAME.open, WORDING[config.language].push, ...body, FRAME.close].join("\n") : "";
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
