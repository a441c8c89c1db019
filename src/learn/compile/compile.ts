// Entries to articles, oldest first, a batch at a time. The caller holds the worker lock.

import { type Change, foldChanges } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { switchDrafts, withoutPutAside } from "../../history/drafts.ts";
import { withLabels } from "../../history/perform.ts";
import { planRetraction } from "../../history/retract.ts";
import { type ModelRun, modelRun } from "../../model/ask.ts";
import type { Caller } from "../../model/may-call.ts";
import {
  type Attempt,
  afterAttempt,
  badRepliesAllowed,
  type Failure,
  isEntryParked,
  type RetryState,
  readRetryState,
  recordAttempt,
} from "../../model/retry.ts";
import { readRetractions } from "../../project/articles.ts";
import { transact } from "../../project/journal.ts";
import { type ReadEntries, readOpenDays } from "../../project/logs.ts";
import { hasDrafts, readArticles, withChanges } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { displayPath } from "../../wiki/layout.ts";
import { type Entry, entryKey } from "../../wiki/log.ts";
import { hideRetracted, type Retractions } from "../../wiki/retraction.ts";
import { withoutPrivate } from "../capture/privacy.ts";
import type { CodeChecks } from "../code-checks.ts";
import { confirmMerged, findUnmerged, listUnlabelled } from "./branch-labels.ts";
import { type BatchOutcome, type Negotiation, planBatch } from "./negotiate.ts";
import { findUnfit, nextBatch, notesOf } from "./plan.ts";
import { type CompileReport, emptyReport, logRefusal } from "./report.ts";
import {
  type Decision,
  decide,
  findStored,
  repeatStored,
  type Settled,
  settle,
  shrinks,
  stillWaiting,
} from "./settle.ts";

export type CompileOptions = {
  pending?: boolean;
  dryRun?: boolean;
  caller: Caller;
  code: CodeChecks;
  onProgress?: (message: string) => void;
};

/** One run of compile, as it goes. */
type Run = {
  project: Project;
  options: CompileOptions;
  model: ModelRun;
  startedAt: number;
  retractions: Retractions;
  waiting: Entry[];
  /** The branches that are not merged, by the ids of their entries. */
  unmerged: Map<string, string>;
  retry: RetryState;
  /** How often in a row a batch had to be done again. */
  redos: number;
  /** The changes that went to drafts, or that a dry run only shows. Later batches build on them. */
  unwritten: Change[];
  report: CompileReport;
};

/** A batch is done again where a file changed during its call, but only this often in a row. */
const MAX_REDOS = 3;
const DONE: Settled = { kind: "done" };
const NO_EDITS: BatchOutcome = { plan: { edits: [], changes: [], written: [], oldWording: [] } };

/** The entries that compile may take here, among others of their days. It first puts drafts and entries where they belong. */
export function readBacklog(project: Project): ReadEntries {
  switchDrafts(project);
  project.store.catchUp();
  const { entries, skipped } = readOpenDays(project);
  return { entries: withoutPutAside(project, entries), skipped };
}

export async function compile(project: Project, given: Entry[], options: CompileOptions): Promise<CompileReport> {
  const entries = withoutPrivate(project, given);
  if (hasDrafts(project)) {
    throw new UserError("Drafts await review, and no compile runs until they are settled. Run cwm review.");
  }
  const run = startRun(project, entries, { ...options, pending: options.pending || project.config.compilePending });
  const { report } = run;
  for (const { entry, cause } of findUnfit(project, entries)) {
    fail(run, [entry], { failure: { kind: "bad", cause }, badReplies: 1 });
  }
  while (run.waiting.length > 0 && !report.stopped && !report.shrank) {
    options.onProgress?.(`Compiling entry ${entries.length - run.waiting.length + 1} of ${entries.length}`);
    await compileBatch(run);
  }
  return { ...report, ...run.model.spent, waiting: run.waiting.length };
}

function startRun(project: Project, waiting: Entry[], options: CompileOptions): Run {
  const report = emptyReport();
  const waits = !options.dryRun && project.store.whyEditsWait();
  if (waits && waiting.length > 0) report.stopped = stoppedBy(waits);
  if (!options.dryRun && !options.pending && !waits) {
    const { changes, kept } = transact(project, () => planRetraction(project));
    report.stillCited = kept.map(({ file, line }) => ({ path: displayPath(project, file), line }));
    report.changes = foldChanges([...changes, ...confirmMerged(project)]);
  }
  return {
    project,
    options,
    model: modelRun({ caller: options.caller, maxCalls: project.config.maxCompileTurns }),
    startedAt: Date.now(),
    retractions: readRetractions(project, readArticles(project).pages),
    waiting,
    unmerged: findUnmerged(project, waiting),
    retry: readRetryState(project),
    redos: 0,
    unwritten: [],
    report,
  };
}

function stoppedBy(waits: string): CompileReport["stopped"] {
  return { cause: `Compile waits: ${waits}.`, failed: false };
}

async function compileBatch(run: Run): Promise<void> {
  const { project, options, report } = run;
  // A plan is labelled as a whole, so the entries of an unmerged branch go apart from all others.
  const unmerged = run.unmerged.get(run.waiting[0]?.id ?? "");
  const alike = run.waiting.filter(({ id }) => run.unmerged.get(id) === unmerged);
  const made = repeatStored(withChanges(project, run.unwritten), alike) ?? (await askFor(run, alike));
  if (!made) return;

  const decision = fromBranch(made, unmerged);
  const { changes } = withLabels(decision);
  const needsReview = !options.pending && (decision.reviewReason !== undefined || changes.some(shrinks));
  const toDrafts = (options.pending || needsReview) && changes.length + report.drafted.length > 0;
  const settled = options.dryRun
    ? DONE
    : settle(project, decision, { toDrafts, drafted: run.unwritten, at: run.startedAt });
  if (settled.kind === "waits") report.stopped = stoppedBy(settled.reason);
  if (settled.kind === "outdated") redo(run, decision.entries, settled.file);
  if (settled.kind !== "done") return;

  if (toDrafts || options.dryRun) run.unwritten.push(...changes);
  if (toDrafts) report.drafted = [...new Set([...report.drafted, ...changes.map(({ file }) => file)])];
  if (needsReview) Object.assign(report, { shrank: true, hold: decision.reviewReason });
  finishBatch(run, { ...decision, changes });
}

function fromBranch(made: Decision, unmerged: string | undefined): Decision {
  if (!unmerged) return made;
  const markOf = (entry: Entry) => made.marks.find(({ key }) => key === entryKey(entry));
  const unlabelled = made.entries.flatMap((entry) => listUnlabelled(entry, markOf(entry)?.written));
  return { ...made, unmerged, unlabelled };
}

function finishBatch(run: Run, { entries, changes, leftovers, skipped }: Decision): void {
  const { report } = run;
  report.changes = foldChanges([...report.changes, ...changes]);
  report.compiled += entries.length;
  report.leftovers.push(...leftovers);
  report.skipped.push(...skipped);
  remember(run, { of: "batch", root: run.project.root, entries, badReplies: 0 });
  run.waiting = run.waiting.filter((entry) => !entries.includes(entry));
  run.redos = 0;
}

/** Asks the model about the first of the entries. Undefined where that failed. */
async function askFor(run: Run, entries: Entry[]): Promise<Decision | undefined> {
  const batch = nextBatch(entries, run.retry, (entry) => findStored(run.project, entry) !== undefined);
  const outcome = notesOf(batch).length > 0 ? await planBatch(negotiationFor(run, batch)) : NO_EDITS;
  if ("plan" in outcome) return decide(batch, outcome.plan);

  const open = withoutPrivate(run.project, batch);
  if (open.length < batch.length) {
    run.waiting = run.waiting.filter((entry) => !batch.includes(entry) || open.includes(entry));
    return undefined;
  }
  const { kind, cause, timedOut } = outcome.failure;
  const ids = batch.map(({ id }) => id).join(" ");
  // An entry that has been parked for its timeouts must not hold up the others for ever.
  const knownToHang = timedOut && batch.some((entry) => isEntryParked(run.retry, entry));
  if (kind === "bad" && !run.options.dryRun) logRefusal(run.project, "REFUSED", `${ids}: ${cause}`);
  if (kind !== "bad" && !knownToHang) run.report.stopped = { cause, failed: kind !== "withheld" };
  fail(run, batch, outcome);
  return undefined;
}

function remember(run: Run, attempt: Attempt): void {
  run.retry = run.options.dryRun ? afterAttempt(run.retry, attempt, Date.now()) : recordAttempt(run.project, attempt);
}

function fail(run: Run, entries: Entry[], { failure, badReplies }: { failure: Failure; badReplies: number }): void {
  remember(run, { of: "batch", root: run.project.root, entries, failure, badReplies });
  const counted = badReplies > 0 || failure.timedOut;
  const parked = entries.filter((entry) => counted && isEntryParked(run.retry, entry));
  run.report.parked.push(...parked.map(({ id }) => ({ entry: id, cause: failure.cause })));
  run.waiting = run.waiting.filter((entry) => !parked.includes(entry));
}

function redo(run: Run, batch: Entry[], changedFile: string): void {
  const still = stillWaiting(run.project, batch);
  run.waiting = run.waiting.filter((entry) => !batch.includes(entry) || still.includes(entry));
  if (++run.redos < MAX_REDOS) return;
  const cause = `${changedFile} changed during each of ${MAX_REDOS} calls. Run cwm compile when nothing is editing it.`;
  run.report.stopped = { cause, failed: true };
}

function negotiationFor(run: Run, batch: Entry[]): Negotiation {
  const { report, model } = run;
  const project = withChanges(run.project, run.unwritten);
  const mayLeave = (): boolean => withoutPrivate(project, batch).length === batch.length;
  const ask: Negotiation["ask"] = (question) => model.ask(project, { ...question, mayLeave });
  const refuse = (given: string): void => {
    if (!report.refused.includes(given)) report.refused.push(given);
    const detail = `The model named ${JSON.stringify(given)}, which is not an article. It was refused.`;
    if (!run.options.dryRun) logRefusal(run.project, "SECURITY", detail);
  };
  const pages = readArticles(project).pages.flatMap((page) => hideRetracted(page, run.retractions) ?? []);
  const allowed = badRepliesAllowed(run.retry, batch);
  return { code: run.options.code, project, pages, notes: notesOf(batch), ask, refuse, badRepliesAllowed: allowed };
}
