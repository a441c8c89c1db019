import type { HookCall, HookReply } from "../../agents/host.ts";
import { explain } from "../../base/errors.ts";
import { removeFile } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { clip, oneLine } from "../../base/text.ts";
import { commandFor } from "../../project/command.ts";
import { projectsAbove } from "../../project/monorepo.ts";
import { openProject, type Project } from "../../project/project.ts";
import type { Location } from "../../project/root.ts";
import { planAutoCompile } from "../../project/state/backlog.ts";
import { findBlockers } from "../../project/state/blockers.ts";
import { readCache, writeCache } from "../../project/state/cache.ts";
import { hasOpenJournal } from "../../project/state/journal.ts";
import { startWorker } from "../../project/state/launch.ts";
import { listQueue } from "../../project/state/queue.ts";
import { isExcerptReady, readRetryState } from "../../project/state/retry.ts";
import { findAbandoned, listJobs } from "../../project/state/sessions.ts";
import { readStateLines, statePath } from "../../project/state/store.ts";
import { withLookups } from "../../recall/lookup/lookup.ts";
import { recordStartText } from "../../recall/push/given.ts";
import { buildStart, type StartText } from "../../recall/start/start.ts";
import { displayPath, type Skipped } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";

const MAX_MESSAGE_CHARS = 1000;
const MAX_NAMED_FILES = 3;
const SUBAGENT_MAP_CHARS = 4000;
const TOLD_OF_PARTS = "told-of-parts";

/** One part of the start text. The first part also does all that must happen once. */
export function answerStart(location: Location, call: HookCall, env: Env, withIndex: boolean): HookReply {
  const project = openProject(location, env);
  const start = readStartText(project, call, withIndex);
  const context = start.parts[call.part - 1];
  if (call.part > 1) return { context };

  // `doctor` runs the hook this way, to see it work without changing anything.
  const dry = Boolean(env.CWM_DRY_START);
  const messages = [...project.warnings, ...describeSkipped(project, start.skipped)];
  try {
    if (!dry) recordStartText(project, call, start.prints, call.source !== "resume");
    if (call.subagent) return { context };
    messages.push(...describeState(project, call, dry));
    if (!dry && isWorkDue(project, start.waiting)) startWorker(project, env);
  } catch (error) {
    // A fault in the state never costs the session its context.
    messages.push(explain(error));
  }
  const message = clip(oneLine(`cwm: ${[...new Set(messages)].join(" ")}`), MAX_MESSAGE_CHARS);
  return { context: context ?? "", message: messages.length > 0 ? message : undefined };
}

function readStartText(project: Project, call: HookCall, withIndex: boolean): StartText {
  const mapOnly = call.subagent !== "";
  const room = Math.min(project.config.maxContextChars, mapOnly ? SUBAGENT_MAP_CHARS : Infinity);
  const request = { dir: call.cwd || call.launchDir, command: commandFor(project), cap: call.cap, hooks: call.parts };
  return withLookups([project, ...projectsAbove(project)], (lookups) =>
    buildStart(lookups, { ...request, room, withIndex: withIndex || mapOnly, mapOnly }),
  );
}

function describeSkipped(project: Project, skipped: Skipped[]): string[] {
  const named = skipped.slice(0, MAX_NAMED_FILES);
  const others = skipped.length > named.length ? ["cwm lint names the other files that are not loaded."] : [];
  return [...named.map(({ file, reason }) => `${displayPath(project, file)} is not loaded: ${reason}.`), ...others];
}

/** A notice is given once. */
function describeState(project: Project, call: HookCall, dry: boolean): string[] {
  const messages = [...readStateLines(project, "notices.log"), ...findBlockers(project, Date.now()).messages];
  if (dry) return messages;
  removeFile(statePath(project, "notices.log"));
  if (call.partsMissing && !readCache(project, TOLD_OF_PARTS)) {
    writeCache(project, TOLD_OF_PARTS, true);
    messages.push("Run cwm init again: sessions will then get more of the wiki, and its lines when they need them.");
  }
  return messages;
}

function isWorkDue(project: Project, waiting: Entry[]): boolean {
  const now = new Date();
  if (hasOpenJournal(project) || listJobs(project).length > 0) return true;
  if (findAbandoned(project, now.getTime()).length > 0) return true;
  if (findBlockers(project, now.getTime()).modelBlocked) return false;
  const retry = readRetryState(project);
  if (listQueue(project).some((key) => isExcerptReady(retry, key, now.getTime()))) return true;
  // Asking git who the user is would take too long here. The worker does.
  return planAutoCompile(project, waiting, () => true, now).take.length > 0;
}

/** The form that hook.ts still calls. */
export function sessionStart(location: Location, env: Env, register: () => void, withIndex: boolean): string {
  if (!env.CWM_DRY_START) register();
  const facts = {
    session: "",
    subagent: "",
    transcript: "",
    launchDir: location.root,
    cwd: "",
    source: "",
    moments: [],
  };
  const call = { ...facts, agent: "", part: 1, parts: 1, partsMissing: false };
  const reply = answerStart(location, { ...call, cap: { size: 10_000, counts: "units" } }, env, withIndex);
  return JSON.stringify({ systemMessage: reply.message, hookSpecificOutput: { additionalContext: reply.context } });
}
