// All that the start text needs but the articles' own text.
import path from "node:path";
import templateEn from "../../../templates/en/index.md?raw";
import templateRu from "../../../templates/ru/index.md?raw";
import { clip, lettersOf, oneLine } from "../../base/text.ts";
import { withoutRetracted } from "../../project/articles.ts";
import { readOpenDays } from "../../project/logs.ts";
import { readIndex } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { articleOf } from "../../wiki/article.ts";
import { findEmptied } from "../../wiki/article-edit.ts";
import type { Page, Skipped } from "../../wiki/layout.ts";
import { createResolver } from "../../wiki/links.ts";
import { type Entry, type LoggedNote, openTodos, uncompiled } from "../../wiki/log.ts";
import { compact } from "../shown.ts";
import { type Card, whyNotGiven } from "./digest.ts";

/** `name` has neither its folder nor `.md`. `linkedAt` is the first line of the index that links it. */
export type Listed = Pick<Card, "path" | "about" | "chars" | "worth"> & {
  folder: string;
  name: string;
  linkedAt?: number;
};
/** A note with its entry. */
export type DatedNote = LoggedNote & Entry;

export type Overview = {
  index?: Pick<Page, "path" | "text">;
  /** The most useful first. */
  articles: Listed[];
  /** Those not yet compiled, newest first. Open todos stand apart. */
  notes: DatedNote[];
  todos: DatedNote[];
  /** The newest entries that wait for compile, without their notes. */
  waiting: Entry[];
  /** The pages that cannot be given. */
  skipped: Skipped[];
};

const MAX_NOTES = 60;
const MAX_NOTE_CHARS = 500;
const MAX_WAITING = 100;

export function overviewOf(project: Project, cards: Card[], skipped: Skipped[]): Overview {
  const read = readShownIndex(project);
  const index = read && "text" in read ? read : undefined;
  const linked = index && findLinked(project, index, cards);
  const articles = cards
    .toSorted((a, b) => b.worth - a.worth)
    .map(({ path: page, about, chars, worth }) => {
      const [folder, name] = [`${path.posix.dirname(page)}/`, path.posix.basename(page, ".md")];
      return { path: page, folder, name, about, chars, worth, linkedAt: linked?.get(page) };
    });
  const { entries } = readOpenDays(project);
  // A section with no head was written by a person or another tool, and may be anything.
  const ours = [...new Map(entries.filter(({ meta }) => meta).map((entry) => [entry.id, entry])).values()];
  return {
    index: index && { path: index.path, text: index.text },
    articles,
    notes: newestNotes(uncompiled(ours), ({ notes }) => notes.filter(({ kind }) => kind !== "todo")),
    todos: newestNotes(ours, openTodos),
    waiting: uncompiled(entries).slice(-MAX_WAITING).map(withoutWords),
    skipped: read && "reason" in read ? [read, ...skipped] : skipped,
  };
}

const withoutWords = (entry: Entry): Entry => ({ ...entry, title: "", notes: [], written: undefined });

function findLinked(project: Project, index: Page, cards: Card[]): Map<string, number> {
  const paths = new Map(cards.map((card) => [path.join(project.knowledgeDir, card.path), card.path]));
  const resolve = createResolver(project, [...paths.keys()], () => false);
  const links = articleOf(index).links.toReversed();
  return new Map(links.map((link) => [paths.get(resolve(index.file, link) ?? "") ?? "", link.line]));
}

function newestNotes(entries: Entry[], notesOf: (entry: Entry) => LoggedNote[]): DatedNote[] {
  const notes = entries
    .toReversed()
    .flatMap((entry) => notesOf(entry).map((note) => ({ ...withoutWords(entry), ...note })));
  const shorten = (text: string): string => compact(clip(oneLine(text.slice(0, 2 * MAX_NOTE_CHARS)), MAX_NOTE_CHARS));
  return notes.slice(0, MAX_NOTES).map((note) => ({ ...note, text: shorten(note.text) }));
}

// The index as a session is shown it.

const QUESTIONS = new Set(`${templateEn}${templateRu}`.match(/<!--[^>]*-->/g)?.map(lettersOf));

/** What is left out is blank, so line numbers stay true. The text is empty where nobody has filled the template in. */
export function readShownIndex(project: Project): Page | Skipped | undefined {
  const read = readIndex(project);
  if (!read || "reason" in read) return read;
  const [page = { ...read, text: "" }] = withoutRetracted(project, [read]);
  const reason = whyNotGiven(page);
  return reason ? { file: page.file, reason } : { ...page, text: compact(withoutQuestions(page)) };
}

function withoutQuestions(page: Page): string {
  const article = articleOf(page);
  const questions = article.blocks.filter(({ kind, text }) => kind === "html" && QUESTIONS.has(lettersOf(text)));
  if (questions.length === 0) return page.text;
  if (article.blocks.every((block) => block.heading || questions.includes(block))) return "";
  const lines = [...article.lines];
  for (const { start, end } of [...questions, ...findEmptied(article, questions, () => true)])
    lines.fill("", start, end);
  return lines.join("\n");
}
