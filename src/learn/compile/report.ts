// What a compile tells the user: its report, its notices, and the log of what it refused.

import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { readNoSymlink, relativePath } from "../../base/files.ts";
import { clip, count, oneLine } from "../../base/text.ts";
import { localDate, localTime } from "../../base/time.ts";
import { transact } from "../../project/journal.ts";
import type { Project } from "../../project/project.ts";
import { WIKI_IGNORES, type Wiki } from "../../wiki/layout.ts";
import type { OldWording } from "./overlooked.ts";

export type CompileReport = {
  /** To the articles, one for each file. They are written unless the run is dry, or they are `drafted`. */
  changes: Change[];
  /** The files whose changes went to drafts. */
  drafted: string[];
  /** A plan shrank an article so much that it went to drafts unasked. */
  shrank: boolean;
  /** The reason, where it went there for another. */
  hold?: string;
  /** How many entries are settled, and how many are left for another run. */
  compiled: number;
  waiting: number;
  skipped: { entry: string; text: string; reason: string }[];
  parked: { entry: string; cause: string }[];
  /** Paths outside the articles that the model named. */
  refused: string[];
  /** Replaced text that still stands where only a person may change it. */
  leftovers: OldWording[];
  /** Lines that cite a forgotten or rejected entry, and that only a person can mend. */
  stillCited: { path: string; line: number }[];
  /** Why the run ended early. `failed` is false where it only ran out of calls. */
  stopped?: { cause: string; failed: boolean };
  calls: number;
  tokens: number;
  costUsd: number;
};

export function emptyReport(): CompileReport {
  const lists = { changes: [], drafted: [], skipped: [], parked: [], refused: [], leftovers: [], stillCited: [] };
  return { ...lists, shrank: false, compiled: 0, waiting: 0, calls: 0, tokens: 0, costUsd: 0 };
}

/** What the user must hear of, even after a compile that nobody watched. */
export function noticesOf(wiki: Wiki, { refused, leftovers, stillCited }: CompileReport): string[] {
  const dir = relativePath(wiki.root, wiki.knowledgeDir);
  return [
    ...(refused.length > 0
      ? [`SECURITY: compile refused ${count(refused.length, "path")} outside the articles; see ${dir}/${ERRORS_LOG}.`]
      : []),
    ...leftovers.map(
      ({ path, line }) =>
        `${dir}/${path}:${line} still says what compile corrected elsewhere, and only you may edit it.`,
    ),
    ...stillCited.map(
      ({ path, line }) =>
        `${path}:${line} cites an entry that was forgotten or rejected. It is kept, as compile did not write it from that entry alone: check it, and take out its link.`,
    ),
  ];
}

export const ERRORS_LOG = "compile-errors.log";
const MAX_LINES = 1000;

export function logRefusal(project: Project, kind: "SECURITY" | "REFUSED", detail: string): void {
  const now = new Date();
  const file = path.join(project.knowledgeDir, ERRORS_LOG);
  transact(project, () => {
    const before = readNoSymlink(file);
    const kept = (before ?? "").split("\n").filter(Boolean).slice(-MAX_LINES);
    const after = `${[...kept, `${localDate(now)} ${localTime(now)} ${kind} ${clip(oneLine(detail), 1000)}`].join("\n")}\n`;
    return [...project.store.ignore(project.knowledgeDir, WIKI_IGNORES), { file, before, after }];
  });
}
