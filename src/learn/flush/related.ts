// What a conversation may have overturned: the lines and waiting notes that share a name, a file or their words with it.

import { tally } from "../../base/lists.ts";
import { clip, oneLine, takeFitting } from "../../base/text.ts";
import { withoutRetracted } from "../../project/articles.ts";
import { readDays } from "../../project/logs.ts";
import { readWikiPages } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { namesIn } from "../../text/identifiers.ts";
import { rank, rarity } from "../../text/rank.ts";
import { termsOf } from "../../text/words.ts";
import { articleOf, type Block, statementsOf } from "../../wiki/article.ts";
import { noteBehind } from "../../wiki/corrections.ts";
import { fingerprint } from "../../wiki/fingerprint.ts";
import { detailsOf, type Note, type NoteRef } from "../../wiki/notes.ts";
import { renderLabels } from "../../wiki/sources.ts";
import { dateByHand, newestDate } from "../compile/line-dates.ts";
import { notesOf } from "../compile/plan.ts";
import { readWaiting } from "../failures/known.ts";

/** A statement of a page, or a note that waits for compile. */
export type RelatedLine = { words: string; labels: string } & ({ block: Block; file: string } | { note: NoteRef });
/** `text` numbers the `lines` from 1. */
export type Related = { lines: RelatedLine[]; text: string };

const RELATED_CHARS = 3950;
const MAX_LINE_CHARS = 500;
/** A code span such as `git reset` is a name too. A shorter one is met by chance. */
const SPAN = /(?<=`)[^`\s][^`\n]{4,}[^`\s](?=`)/g;
/** The end of the user's words picks this many articles, whose lines are then compared by their words. */
const MAX_QUERY_CHARS = 4000;
const ARTICLES_BY_WORDS = 20;
/** One message of the user's must hold this many of a line's words, and this share of them. */
const MIN_SHARED_WORDS = 2;
const MIN_SHARED_SHARE = 0.2;

/** Rare names and words first. A line that is newer than the conversation is not for it to correct. */
export function findRelated(project: Project, messages: { role: string; text: string }[], date: string): Related {
  const usersWords = messages.filter(({ role }) => role === "user" || role === "command").map(({ text }) => text);
  const sharedNames = matchNames(messages.map(({ text }) => text).join("\n"));
  const sharedWords = matchWords(usersWords);
  const all = readWikiPages(project).pages;
  const likely = rank(all, usersWords.join("\n").slice(-MAX_QUERY_CHARS)).found.slice(0, ARTICLES_BY_WORDS);
  const pages = all.filter((page) => likely.includes(page) || sharedNames(page.text).length > 0);
  const statements = withoutRetracted(project, pages).flatMap((page) =>
    statementsOf(articleOf(page))
      .filter(({ sources }) => newestDate(sources) <= date)
      .map((block) => ({ block, file: page.file, words: block.words, labels: renderLabels(block.labels) })),
  );
  const waiting = waitingNotes(project, date).filter(({ words }) => !statements.some((line) => line.words === words));
  const found = [...waiting, ...statements]
    .map((line) => ({ line, shared: [...sharedNames(line.words), ...sharedWords(line.words)] }))
    .filter(({ shared }) => shared.length > 0);
  const uses = tally(found.flatMap(({ shared }) => shared));
  const worthOf = (shared: string[]): number =>
    shared.reduce((sum, each) => sum + rarity(uses.get(each) ?? 0, found.length), 0);
  const lines = found.sort((a, b) => worthOf(b.shared) - worthOf(a.shared)).map(({ line }) => line);
  const shown = takeFitting(lines.map(showLine), RELATED_CHARS);
  return { lines: lines.slice(0, shown.length), text: shown.join("\n") };
}

function waitingNotes(project: Project, date: string): RelatedLine[] {
  const earlier = readWaiting(project).filter((entry) => newestDate([entry]) <= date);
  return notesOf(earlier).map(({ entry, text, status, number }) => ({
    words: text,
    labels: status === "confirmed" ? "" : `(${status})`,
    note: { id: entry.id, number },
  }));
}

function matchNames(dialogue: string): (text: string) => string[] {
  const said = new Set(namesIn(dialogue).flatMap(withBaseName));
  return (text) => [
    ...new Set([
      ...namesIn(text).filter((name) => withBaseName(name).some((form) => said.has(form))),
      ...(text.match(SPAN) ?? []).filter((span) => dialogue.includes(span)),
    ]),
  ];
}

/** Gives the most words that a line shares with any one message, if they are enough. */
function matchWords(messages: string[]): (text: string) => string[] {
  const vocabularies = messages.map((message) => new Set(termsOf(message)));
  return (text) => {
    const own = [...new Set(termsOf(detailsOf(text).claim))];
    const matches = vocabularies.map((said) => own.filter((term) => said.has(term)));
    const [best = []] = matches.sort((a, b) => b.length - a.length);
    return best.length >= Math.max(MIN_SHARED_WORDS, own.length * MIN_SHARED_SHARE) ? best : [];
  };
}

const withBaseName = (name: string): string[] => [name, ...(/[^/]+\.\w+$/.exec(name) ?? [])];

function showLine({ words, labels }: RelatedLine, index: number): string {
  return `${index + 1}. ${clip(oneLine(`${words} ${labels}`), MAX_LINE_CHARS)}`;
}

/**
 * How a note of `date` names the lines that it corrects: by the notes that they came from, else by their fingerprints.
 * What a person wrote after that day stands.
 */
export function referTo(
  project: Project,
  lines: RelatedLine[],
  date: string,
): Pick<Note, "corrects" | "correctsLines"> {
  const refs = lines.flatMap((line) => ("note" in line ? line.note : []));
  const prints: string[] = [];
  for (const line of lines) {
    if ("note" in line || dateByHand(project, line.file, line.block) > date) continue;
    const { words, sources } = line.block;
    const entries = readDays(project, sources);
    const behind = sources.flatMap(({ id }) => {
      const entry = entries.find((each) => each.id === id);
      const note = noteBehind(words, entry);
      return note ? { id, number: note.number } : [];
    });
    refs.push(...behind);
    if (behind.length === 0) prints.push(fingerprint(words));
  }
  const corrects = [...new Map(refs.map((ref) => [`${ref.id}#${ref.number}`, ref])).values()];
  return { ...(corrects.length > 0 && { corrects }), ...(prints.length > 0 && { correctsLines: prints }) };
}
