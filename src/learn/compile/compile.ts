// Entries to articles, oldest first, a batch at a time. The caller holds the worker lock.
import { UserError } from "../../base/errors.ts";
import { relativePath } from "../../base/files.ts";
import { toLf } from "../../base/text.ts";
import { askModel } from "../../project/ask.ts";
import { readArticles } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { hasDrafts, uncompiled } from "../../project/state/backlog.ts";
import { transact } from "../../project/state/journal.ts";
import { readProjectEntries } from "../../project/state/ledger.ts";
import {
  BATCH_FAILURES,
  backOff,
  FAILURES_TO_PARK,
  readRetryState,
  updateRetryState,
} from "../../project/state/retry.ts";
import { listStale } from "../../recall/code/brief.ts";
import type { Page } from "../../wiki/layout.ts";
import { type Entry, entryKey } from "../../wiki/log.ts";
import { retractedIds } from "../../wiki/retracted.ts";
import { applyOrDraft, type Run } from "./apply.ts";
import { createObstacleCheck, nextBatch } from "./batches.ts";
import { type Exchange, type Outcome, planBatch } from "./negotiate.ts";
import { notesOf } from "./plan.ts";
import { retractionChanges } from "./publish.ts";
import { logRefusal } from "./refusals.ts";
import { type CompileReport, emptyReport } from "./report.ts";

export type CompileOptions = {
  pending?: boolean;
  dryRun?: boolean;
  /** As in a Question. */
  cap?: number;
  onProgress?: (done: number, total: number) => void;
};

const NOTHING_TO_PLAN: Outcome = { kind: "planned", edits: [], changes: [], leftovers: [] };

export async function compile(project: Project, entries: Entry[], options: CompileOptions): Promise<CompileReport> {
  if (hasDrafts(project))
    throw new UserError("Drafts await review, and no compile runs until they are settled. Run cwm review.");
  const report = emptyReport();
  const pending = options.pending || project.config.compilePending;
  const run: Run = {
    project,
    report,
    unwritten: new Map(),
    startedAt: Date.now(),
    pending,
    dryRun: options.dryRun ?? false,
  };
  if (!run.dryRun) report.changes = removeRetracted(project);

  const tally = readRetryState(project).entries;
  const failuresOf = (entry: Entry): number => tally[entryKey(entry)]?.failures ?? 0;
  const parked = new Set<Entry>();
  const fail = (entry: Entry, failures: number, cause: string): void => {
    tally[entryKey(entry)] = { failures, cause, root: project.root };
    if (failures < FAILURES_TO_PARK) return;
    parked.add(entry);
    report.parked.push({ entry: entry.id, cause });
  };
  const obstacleTo = createObstacleCheck();
  for (const entry of entries) {
    const obstacle = obstacleTo(entry);
    if (obstacle) fail(entry, FAILURES_TO_PARK, obstacle);
  }

  let waiting = entries.filter((entry) => !parked.has(entry));
  while (waiting.length > 0 && !report.stopped && !report.shrank) {
    options.onProgress?.(entries.length - waiting.length, entries.length);
    const batch = nextBatch(waiting, failuresOf);
    const notes = notesOf(batch);
    const before = Math.max(...batch.map(failuresOf));
    const exchange = exchangeFor(run, options, BATCH_FAILURES - (before % BATCH_FAILURES));
    const workspace = { wiki: project, pages: notes.length > 0 ? currentPages(run) : [], unwritten: run.unwritten };
    const outcome = notes.length > 0 ? await planBatch(workspace, notes, exchange) : NOTHING_TO_PLAN;

    if (outcome.kind === "planned" && applyOrDraft(run, batch, outcome)) {
      for (const entry of batch) delete tally[entryKey(entry)];
      waiting = waiting.slice(batch.length);
    } else if (outcome.kind === "planned" || outcome.kind === "outdated") {
      const still = new Set(uncompiled(readProjectEntries(project).entries).map(entryKey));
      waiting = waiting.filter((entry) => still.has(entryKey(entry)));
    } else {
      // A timeout may be an outage, or this batch's own fault: it ends the run, and counts against the batch too.
      const added = outcome.failures + Number(outcome.timedOut ?? false);
      const failures = outcome.kind === "bad" && batch.length === 1 ? FAILURES_TO_PARK : before + added;
      if (added > 0) for (const entry of batch) fail(entry, failures, outcome.cause);
      if (outcome.kind === "bad") {
        if (!run.dryRun) logRefusal(project, "REFUSED", `${batch.map(({ id }) => id).join(" ")}: ${outcome.cause}`);
      } else if (!outcome.timedOut || before < FAILURES_TO_PARK) {
        report.stopped = { cause: outcome.cause, failed: outcome.kind !== "capped" };
      }
      waiting = waiting.filter((entry) => !parked.has(entry));
    }
  }
  if (!run.dryRun) updateRetryState(project, (setbacks) => Object.assign(setbacks, { entries: tally }));
  return { ...report, waiting: waiting.length };
}

function exchangeFor({ project, report, dryRun }: Run, { cap }: CompileOptions, maxFailures: number): Exchange {
  const { language, maxCompileTurns } = project.config;
  const ask: Exchange["ask"] = async (question) => {
    if (report.calls >= maxCompileTurns) {
      const cause = `This run has made its ${maxCompileTurns} model calls (CWM_MAX_COMPILE_TURNS). Run cwm compile again.`;
      return { kind: "capped", cause, tokens: 0, costUsd: 0 };
    }
    const answer = await askModel(project, { ...question, cap });
    if (answer.kind === "absent" || answer.kind === "capped") return answer;
    report.calls++;
    report.tokens += answer.tokens;
    report.costUsd += answer.costUsd;
    updateRetryState(project, (setbacks) => {
      setbacks.pause = answer.kind === "outage" ? backOff(setbacks.pause, answer.cause) : undefined;
    });
    return answer;
  };
  const refuse = (given: string): void => {
    if (!report.refused.includes(given)) report.refused.push(given);
    if (!dryRun)
      logRefusal(
        project,
        "SECURITY",
        `The model named ${JSON.stringify(given)}, which is not an article. It was refused.`,
      );
  };
  return { language, ask, refuse, staleIn: (shown) => listStale(project, shown), maxFailures };
}

function currentPages({ project, unwritten }: Run): Page[] {
  const onDisk = readArticles(project).pages.filter(({ file }) => !unwritten.has(file));
  const inMemory = [...unwritten].map(([file, text]) => ({
    path: relativePath(project.knowledgeDir, file),
    file,
    text: toLf(text ?? ""),
  }));
  return [...onDisk, ...inMemory];
}

/** A merge can bring back blocks drawn from an entry that was forgotten or rejected. */
function removeRetracted(project: Project): CompileReport["changes"] {
  const ids = retractedIds(readProjectEntries(project).entries);
  return ids.size > 0 ? transact(project, () => retractionChanges(readArticles(project).pages, ids)) : [];
}
