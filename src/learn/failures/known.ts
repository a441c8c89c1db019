// What the wiki already says of a failure.

import { withoutRetracted } from "../../project/articles.ts";
import { readOpenDays } from "../../project/logs.ts";
import { readWikiPages } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { rank } from "../../text/rank.ts";
import { showsSymptom } from "../../text/symptoms.ts";
import { articleOf, type Block, statementsOf } from "../../wiki/article.ts";
import type { Page } from "../../wiki/layout.ts";
import { type Entry, isImported, uncompiled } from "../../wiki/log.ts";
import { detailsOf } from "../../wiki/notes.ts";
import type { Source } from "../../wiki/sources.ts";
import { withoutPrivate } from "../capture/privacy.ts";

/** A statement of a page, or else a note that waits for compile. `line` counts from 1. */
export type KnownLine = { file: string; line: number; text: string; sources: Omit<Source, "link">[]; block?: Block };

const LIKELY_ARTICLES = 5;

/** The lines that have a symptom, and all those of the articles that are most like one of the `queries`. */
export function readKnownLines(project: Project, queries: string[]): KnownLine[] {
  const all = readWikiPages(project).pages;
  const likely = new Set(queries.flatMap((query) => rank(all, query).found.slice(0, LIKELY_ARTICLES)));
  const pages = all.filter((page) => likely.has(page) || page.text.includes("Symptom"));
  const notes = readWaiting(project).flatMap(({ id, date, file, start, notes }) =>
    notes.map(({ text }) => ({ file, line: start + 1, text, sources: [{ id, date }] })),
  );
  return [...withoutRetracted(project, pages).flatMap(linesOf), ...notes];
}

/** The entries that wait for compile, as far as the model may be shown them beside the wiki. */
export function readWaiting(project: Project): Entry[] {
  const open = withoutPrivate(project, uncompiled(readOpenDays(project).entries));
  return open.filter((entry) => entry.meta && !isImported(entry));
}

function linesOf(page: Page): KnownLine[] {
  return statementsOf(articleOf(page))
    .filter(({ labels }) => !("corrected" in labels))
    .map((block) => ({ file: page.file, line: block.start + 1, text: block.words, sources: block.sources, block }));
}

/** The line's symptom that this output shows, for which the line is pushed. */
export function symptomShown({ text }: Pick<KnownLine, "text">, output: string): string | undefined {
  return detailsOf(text).symptoms.find((symptom) => showsSymptom(output, symptom));
}
