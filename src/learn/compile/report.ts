import { relativePath } from "../../base/files.ts";
import { count } from "../../base/text.ts";
import type { Change } from "../../project/state/journal.ts";
import type { Wiki } from "../../wiki/layout.ts";
import type { OldWording } from "./old-wording.ts";
import { ERRORS_LOG } from "./refusals.ts";

export type CompileReport = {
  /** To the articles, one for each file. They are written unless the run is dry, or they are `drafted`. */
  changes: Change[];
  /** The files whose changes went to drafts. */
  drafted: string[];
  /** A plan shrank an article so much that it went to drafts unasked. */
  shrank: boolean;
  /** How many entries are settled, and how many are left for another run. */
  compiled: number;
  waiting: number;
  skipped: { entry: string; text: string; reason: string }[];
  parked: { entry: string; cause: string }[];
  /** Paths outside the articles that the model named. */
  refused: string[];
  /** Replaced text that still stands where only a person may change it. */
  leftovers: OldWording[];
  /** Why the run ended early. `failed` is false where it only ran out of calls. */
  stopped?: { cause: string; failed: boolean };
  calls: number;
  tokens: number;
  costUsd: number;
};

export function emptyReport(): CompileReport {
  const lists = { changes: [], drafted: [], skipped: [], parked: [], refused: [], leftovers: [] };
  return { ...lists, shrank: false, compiled: 0, waiting: 0, calls: 0, tokens: 0, costUsd: 0 };
}

/** What the user must hear of, even after a compile that nobody watched. */
export function noticesOf(wiki: Wiki, { refused, leftovers }: CompileReport): string[] {
  const dir = relativePath(wiki.root, wiki.knowledgeDir);
  return [
    ...(refused.length > 0
      ? [`SECURITY: compile refused ${count(refused.length, "path")} outside the articles; see ${dir}/${ERRORS_LOG}.`]
      : []),
    ...leftovers.map(
      ({ path, line }) =>
        `${dir}/${path}:${line} still says what compile corrected elsewhere, and only you may edit it.`,
    ),
  ];
}
