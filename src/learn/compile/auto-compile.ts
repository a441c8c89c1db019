// The worker's last step: compile, if it is due.

import { count } from "../../base/text.ts";
import { authorName } from "../../git/settings.ts";
import { switchDrafts, withoutPutAside } from "../../history/drafts.ts";
import { recordAttempt } from "../../model/retry.ts";
import { addNotice, logFlush } from "../../project/flush-log.ts";
import { type ReadEntries, readOpenDays } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { uncompiled } from "../../wiki/log.ts";
import { holdForeign, planAutoCompile, readHeld } from "./backlog.ts";
import { confirmMerged, recordMerged } from "./branch-labels.ts";
import { type CompileOptions, compile } from "./compile.ts";
import { type CompileReport, noticesOf } from "./report.ts";

export async function compileIfDue(
  project: Project,
  { manual, code, onProgress }: { manual: boolean } & Pick<CompileOptions, "code" | "onProgress">,
): Promise<CompileReport[]> {
  const { entries } = readBacklog(project);
  recordMerged(project, entries);
  if (project.config.autoCompile && !project.config.compilePending) confirmMerged(project);
  // In a clone where `init` never ran, older logs wait for a person just the same.
  if (!readHeld(project)) holdForeign(project, entries);
  // A person who asks wants the parked entries tried too.
  recordAttempt(project, { of: "backlog", root: project.root, entries: manual ? [] : uncompiled(entries) });
  const caller = manual ? "person" : "compile";
  const me = authorName(project);
  const { take } = planAutoCompile(project, entries, (author) => author === me, new Date(), caller);
  if (take.length === 0 || project.store.whyEditsWait()) return [];

  const report = await compile(project, take, { caller, code, onProgress });
  const { compiled, changes, tokens, costUsd, stopped, calls } = report;
  const detail = `${count(compiled, "entry", "entries")}, ${count(changes.length, "article")}. ${stopped?.cause ?? ""}`;
  if (calls + compiled > 0) {
    logFlush(project, { session: "-", outcome: "COMPILED", turns: calls, tokens, costUsd, detail });
  }
  if (!manual) for (const notice of noticesOf(project, report)) addNotice(project, notice);
  return [report];
}

/** The entries that compile may take here, among others of their days. It first puts drafts and entries where they belong. */
export function readBacklog(project: Project): ReadEntries {
  switchDrafts(project);
  project.store.catchUp();
  const { entries, skipped } = readOpenDays(project);
  return { entries: withoutPutAside(project, entries), skipped };
}
