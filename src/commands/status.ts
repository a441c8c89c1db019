import { describeProblem } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { authorName } from "../git/revisions.ts";
import { readDrafts } from "../history/drafts.ts";
import { listQueue } from "../learn/capture/queue.ts";
import { listJobs } from "../learn/capture/session-records.ts";
import { planAutoCompile } from "../learn/compile/backlog.ts";
import { findProblems, stopsCalls } from "../learn/problems.ts";
import { type Usage, usageToday } from "../model/may-call.ts";
import { isEntryParked, isExcerptParked, readRetryState } from "../model/retry.ts";
import { hasOpenJournal } from "../project/journal.ts";
import { isLocked } from "../project/lock.ts";
import { readOpenDays } from "../project/logs.ts";
import { findExtraWikis } from "../project/other-wikis.ts";
import type { Project } from "../project/project.ts";
import { readStateLines, recentFlushes, statePath } from "../project/state.ts";
import { isInForce, listGuards } from "../recall/guard/guarded-lines.ts";
import { readCounts } from "../recall/guard/stops.ts";
import { withLookups } from "../recall/lookup/lookup.ts";
import { countPushes } from "../recall/push/given.ts";
import { agentPath } from "../recall/shown.ts";
import { previewStart } from "../recall/start/preview.ts";
import { describeUnshared } from "../team/record.ts";
import { renderGuard } from "../wiki/guards.ts";
import { uncompiled } from "../wiki/log.ts";
import { type Call, currentProject, type Result } from "./command.ts";
import { type Line, styled } from "./output.ts";

type Status = {
  /** Sessions to capture and excerpts to flush, less the parked ones. */
  queued: number;
  /** Excerpts and entries. */
  parked: number;
  uncompiled: number;
  drafts: number;
  workerRunning: boolean;
  /** How often lines were pushed into a session on this machine. */
  pushes: number;
  today: Usage & { cap: number };
  /** Why anything waits. */
  waiting: string[];
  /** The last lines of `flushLog`. */
  recent: string[];
  flushLog: string;
};

const RECENT_LINES = 10;

export function readStatus(project: Project, now: Date): Status {
  // Work moves from jobs to the lock's holder, so reading them in this order never misses it.
  const jobs = listJobs(project).length;
  const workerRunning = isLocked(project, "worker");
  const queue = listQueue(project);
  const retry = readRetryState(project);
  const { entries, skipped } = readOpenDays(project);
  const backlog = uncompiled(entries);
  const parkedExcerpts = queue.filter((key) => isExcerptParked(retry, key)).length;
  const me = authorName(project);
  const { waits, take } = planAutoCompile(project, entries, (author) => author === me, now);
  const problems = findProblems(project, now.getTime());
  const hasWork = queue.length + take.length > 0;
  const inGitsWay = hasWork && (take.length > 0 ? project.store.whyEditsWait(take) : project.store.whyEntriesWait());
  const queued = jobs + queue.length - parkedExcerpts;
  const isHeldUp = inGitsWay || workerRunning || stopsCalls(problems);
  const isDue = !isHeldUp && (queued + take.length > 0 || hasOpenJournal(project));
  const described = problems.map(describeProblem);
  const notCompiled = `${count(backlog.length, "entry", "entries")} not compiled`;
  const waiting = [
    ...described,
    ...readStateLines(project, "notices.log"),
    describeUnshared(project),
    inGitsWay && `Writes wait: ${inGitsWay}.`,
    isDue && "Work is due. It goes on when a session starts or ends, or now with cwm flush.",
    waits && !described.includes(`${waits}.`) && `${notCompiled}: ${waits}. To do it now, run cwm compile.`,
    ...skipped.map(({ file, reason }) => `${file} is not read: ${reason}.`),
  ];
  return {
    queued,
    parked: parkedExcerpts + backlog.filter((entry) => isEntryParked(retry, entry)).length,
    uncompiled: backlog.length,
    drafts: readDrafts(project)?.drafts.length ?? 0,
    workerRunning,
    pushes: countPushes(project),
    today: { ...usageToday(project), cap: project.config.maxCallsPerDay },
    waiting: waiting.flatMap((line) => line || []),
    recent: recentFlushes(project, RECENT_LINES),
    flushLog: statePath(project, "flush.log"),
  };
}

/** `wentOn` counts the stops after which the agent made such a call anyway. */
function readGuards(project: Project) {
  const countsOf = readCounts(project);
  return withLookups(project, listGuards).map((each) => ({
    guard: each.guard.strength,
    text: renderGuard(each.guard),
    path: agentPath(project.root, each.lookup.project, each.path),
    line: each.passage.line,
    inForce: project.config.guards && isInForce(each),
    ...countsOf(each.guard),
  }));
}

function describeGuard({ text, path, line, inForce, stops, wentOn }: ReturnType<typeof readGuards>[number]): string {
  const counts = stops > 0 ? `${count(stops, "stop")}; the agent went on ${count(wentOn, "time")}` : "No stop yet";
  return `${text} ${counts}${inForce ? "" : "; not in force"} (${path}:${line})`;
}

/** The start text of a session that is launched at the root. */
function readStart(project: Project) {
  const { text, limit, articles, rules } = previewStart(project);
  return { chars: text.length, limit, articles: articles.given, allArticles: articles.all, rules: rules.given };
}

function describeGiven(project: Project, start: ReturnType<typeof readStart>, pushes: number): string[] {
  const { chars, limit, articles, allArticles, rules } = start;
  const isWhole = articles === allArticles;
  const which = isWhole ? count(articles, "article") : `${articles} of ${allArticles} articles, and a list of the rest`;
  const when = isWhole
    ? "The wiki fits in the start text, so a line is pushed only at its symptom, or if it is new."
    : "A line is pushed when its file, error or topic comes up.";
  const sofar = pushes > 0 ? `${count(pushes, "push", "pushes")} so far.` : "no push was needed yet.";
  return [
    chars > 0
      ? `At the start: ${chars} characters of ${limit}, with ${count(rules, "rule")} and ${which}.`
      : "At the start: nothing, as the wiki is empty.",
    project.config.recall ? `Later: ${sofar} ${when}` : "Later: nothing, as CWM_RECALL is 0.",
    ...findExtraWikis(project).warnings,
  ];
}

export function run(call: Call): Result {
  const project = currentProject(call);
  const status = { ...readStatus(project, new Date()), start: readStart(project), guards: readGuards(project) };
  const { calls, backgroundCalls, cap, tokens, costUsd } = status.today;
  const section = (title: string, lines: string[]): Line[] =>
    lines.length > 0 ? ["", [styled("bold", title)], ...lines.map((line) => `  ${line}`)] : [];
  const lines: Line[] = [
    `Queued ${status.queued}, parked ${status.parked}, uncompiled ${status.uncompiled}, drafts ${status.drafts}. ` +
      `The worker is ${status.workerRunning ? "running" : "not running"}.`,
    `Today: ${count(calls, "model call")} (${backgroundCalls} of ${cap} in the background), ${tokens} tokens, $${costUsd.toFixed(4)}.`,
    "cwm log shows what was learnt.",
    ...section("Given to sessions", describeGiven(project, status.start, status.pushes)),
    ...section("Guards", status.guards.map(describeGuard)),
    ...section("Waiting", status.waiting),
    ...section(`Recent (${status.flushLog})`, status.recent),
  ];
  return { value: status, lines };
}
