import { count } from "../base/text.ts";
import { authorName } from "../project/git.ts";
import type { Project } from "../project/project.ts";
import { planAutoCompile, uncompiled } from "../project/state/backlog.ts";
import { addNotice, logFlush } from "../project/state/flush-log.ts";
import { holdForeign, readHeld, readProjectEntries } from "../project/state/ledger.ts";
import { keepEntryFailures } from "../project/state/retry.ts";
import { entryKey } from "../wiki/log.ts";
import { compile } from "./compile/compile.ts";
import { type CompileReport, noticesOf } from "./compile/report.ts";
import type { WorkOptions } from "./worker.ts";

/** The part of the daily cap that compile leaves for the flushes still to come. */
const FLUSH_RESERVE = 0.2;

export async function compileIfDue(project: Project, { manual, onProgress }: WorkOptions): Promise<CompileReport[]> {
  const { entries } = readProjectEntries(project);
  // In a clone where `init` never ran, older logs wait for a person just the same.
  if (!readHeld(project)) holdForeign(project, entries);
  keepEntryFailures(project, manual ? [] : uncompiled(entries).map(entryKey));
  const me = authorName(project);
  const { take } = planAutoCompile(project, entries, (author) => author === me, new Date());
  if (take.length === 0) return [];

  const report = await compile(project, take, {
    cap: manual ? undefined : Math.ceil(project.config.maxCallsPerDay * (1 - FLUSH_RESERVE)),
    onProgress: (done, total) => onProgress?.(`Compiling entry ${done + 1} of ${total}`),
  });
  const { compiled, changes, tokens, costUsd, stopped, calls } = report;
  const detail = `${count(compiled, "entry", "entries")}, ${count(changes.length, "article")}. ${stopped?.cause ?? ""}`;
  if (calls + compiled > 0)
    logFlush(project, { session: "-", outcome: "COMPILED", turns: calls, tokens, costUsd, detail });
  if (!manual) for (const notice of noticesOf(project, report)) addNotice(project, notice);
  return [report];
}
