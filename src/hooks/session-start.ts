import type { HookCall, HookReply } from "../agents/host.ts";
import { describeProblem, explain } from "../base/errors.ts";
import { removeFile } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import { clip, oneLine } from "../base/text.ts";
import { listOrphans } from "../history/lost.ts";
import { listQueue } from "../learn/capture/queue.ts";
import { startWorker } from "../learn/capture/record.ts";
import { findAbandoned, listJobs } from "../learn/capture/session-records.ts";
import { planAutoCompile } from "../learn/compile/backlog.ts";
import { migrateHistory } from "../learn/migrate.ts";
import { findProblems, stopsCalls } from "../learn/problems.ts";
import { isExcerptReady, readRetryState } from "../model/retry.ts";
import { openProject } from "../open-project.ts";
import { commandFor } from "../project/command.ts";
import { hasOpenJournal } from "../project/journal.ts";
import { findExtraWikis } from "../project/other-wikis.ts";
import type { Project } from "../project/project.ts";
import type { Location } from "../project/root.ts";
import { readStateLines, statePath } from "../project/state.ts";
import { hookDeadline, type Lookup, type Lookups, withLookups } from "../recall/lookup/lookup.ts";
import { recordStartText } from "../recall/push/given.ts";
import { isStaleCheckDue } from "../recall/stale-marks.ts";
import { buildStart, type StartRequest } from "../recall/start/start.ts";
import { displayPath, type Skipped } from "../wiki/layout.ts";
import { describeNews } from "./news.ts";
import { lacksGuardHook } from "./share.ts";

const MAX_MESSAGE_CHARS = 1000;
const MAX_NAMED_FILES = 3;
const SUBAGENT_MAP_CHARS = 4000;
const NO_GUARD_HOOK = "The wiki's guards stop nothing here, as the hooks are an earlier release's: run cwm init.";

/** One part of the start text. The first part also does all that must happen once. */
export function answerStart(location: Location, call: HookCall, env: Env, withIndex: boolean): HookReply {
  const project = openProject(location, env);
  return withLookups(project, (lookups) => answerWith(lookups, call, withIndex), hookDeadline());
}

function answerWith(lookups: Lookups, call: HookCall, withIndex: boolean): HookReply {
  const [own] = lookups;
  const { project } = own;
  const start = buildStart(lookups, requestOf(project, call, withIndex));
  const context = start.parts[call.part - 1];
  if (call.part > 1) return { context };

  // `doctor` runs the hook this way, to see it work without changing anything.
  const dry = Boolean(project.env.CWM_DRY_START);
  const skipped = lookups.flatMap(({ overview }) => overview().skipped);
  const messages = [...project.warnings, ...findExtraWikis(project).warnings, ...describeSkipped(project, skipped)];
  const { given, all } = start.rules;
  if (given < all)
    messages.push(
      `Only ${given} of the ${all} rules fit in the start text. Retire some, or raise CWM_MAX_CONTEXT_CHARS.`,
    );
  const hasGuards = project.config.guards && lookups.some((lookup) => lookup.filed("guard").length > 0);
  try {
    if (!dry) recordStartText(project, call, start.prints, call.source !== "resume");
    if (call.subagent) return { context };
    if (hasGuards && lacksGuardHook(call, project.root, project.env)) messages.push(NO_GUARD_HOOK);
    if (!dry) migrateHistory(project);
    const problems = findProblems(project, Date.now());
    messages.push(...describeNews(project, dry), ...takeNotices(project, dry), ...problems.map(describeProblem));
    if (!dry && (isUpkeepDue(own) || (!stopsCalls(problems) && isCallDue(own)))) startWorker(project, project.env);
  } catch (error) {
    // A fault in the state never costs the session its context.
    messages.push(explain(error));
  }
  const message = clip(oneLine(`cwm: ${[...new Set(messages)].join(" ")}`), MAX_MESSAGE_CHARS);
  return { context: context ?? "", message: messages.length > 0 ? message : undefined };
}

function requestOf(project: Project, call: HookCall, withIndex: boolean): StartRequest {
  const mapOnly = call.subagent !== "";
  return {
    dir: call.cwd || call.launchDir,
    command: commandFor(project),
    room: Math.min(project.config.maxContextChars, mapOnly ? SUBAGENT_MAP_CHARS : Infinity),
    cap: call.cap,
    hooks: call.parts,
    withIndex: withIndex || mapOnly,
    mapOnly,
  };
}

function describeSkipped(project: Project, skipped: Skipped[]): string[] {
  const named = skipped.slice(0, MAX_NAMED_FILES);
  const others = skipped.length > named.length ? ["cwm lint names the other files that are not loaded."] : [];
  return [...named.map(({ file, reason }) => `${displayPath(project, file)} is not loaded: ${reason}.`), ...others];
}

/** Each is told once, unless the start is `dry`. */
function takeNotices(project: Project, dry: boolean): string[] {
  const notices = readStateLines(project, "notices.log");
  if (!dry) removeFile(statePath(project, "notices.log"));
  return notices;
}

/** The work that needs no model. */
function isUpkeepDue({ project, isComplete, overview, version }: Lookup): boolean {
  return (
    !isComplete ||
    hasOpenJournal(project) ||
    project.store.isBehind() ||
    listJobs(project).length > 0 ||
    findAbandoned(project, Date.now()).length > 0 ||
    listOrphans(project).length > 0 ||
    isStaleCheckDue(project, overview().articles.length, version)
  );
}

function isCallDue({ project, overview }: Lookup): boolean {
  const now = new Date();
  const retry = readRetryState(project);
  if (listQueue(project).some((key) => isExcerptReady(retry, key, now.getTime()))) return true;
  // Asking git who the user is would take too long here. The worker does.
  return planAutoCompile(project, overview().waiting, () => true, now).take.length > 0;
}
