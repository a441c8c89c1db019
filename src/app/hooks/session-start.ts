import { explain } from "../../base/errors.ts";
import { removeFile } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { clip, oneLine } from "../../base/text.ts";
import { commandFor } from "../../project/command.ts";
import { openProject, type Project } from "../../project/project.ts";
import type { Location } from "../../project/root.ts";
import { planAutoCompile } from "../../project/state/backlog.ts";
import { findBlockers } from "../../project/state/blockers.ts";
import { hasOpenJournal } from "../../project/state/journal.ts";
import { startWorker } from "../../project/state/launch.ts";
import { listQueue } from "../../project/state/queue.ts";
import { isExcerptReady, readRetryState } from "../../project/state/retry.ts";
import { findAbandoned, listJobs } from "../../project/state/sessions.ts";
import { readStateLines, statePath } from "../../project/state/store.ts";
import { buildInjection, readRecentEntries } from "../../recall/start/start.ts";
import type { Entry } from "../../wiki/log.ts";

const MAX_MESSAGE_CHARS = 1000;

/** The hook's JSON output. `register` records the session. A fault in the state never costs the session its context. */
export function sessionStart(location: Location, env: Env, register: () => void, withIndex: boolean): string {
  const messages: string[] = [];
  const guarded = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      messages.push(explain(error));
    }
  };
  let additionalContext = "";
  // `doctor` runs the hook this way, to see it work without changing anything.
  const dry = Boolean(env.CWM_DRY_START);
  if (!dry) guarded(register);
  guarded(() => {
    const project = openProject(location, env);
    let recent: Entry[] = [];
    guarded(() => {
      recent = readRecentEntries(project);
    });
    const { text, trouble } = buildInjection(project, recent, commandFor(project), withIndex);
    additionalContext = text;
    messages.push(...project.warnings, ...(trouble ? [trouble] : []));
    const now = new Date();
    const { messages: waiting, modelBlocked } = findBlockers(project, now.getTime());
    messages.push(...readStateLines(project, "notices.log"), ...waiting);
    if (dry) return;
    removeFile(statePath(project, "notices.log"));
    if (isCaptureDue(project, now) || (!modelBlocked && isCallDue(project, recent, now))) startWorker(project, env);
  });
  return JSON.stringify({
    systemMessage:
      messages.length > 0 ? clip(oneLine(`cwm: ${[...new Set(messages)].join(" ")}`), MAX_MESSAGE_CHARS) : undefined,
    hookSpecificOutput: { hookEventName: "SessionStart", additionalContext },
  });
}

function isCaptureDue(project: Project, now: Date): boolean {
  return hasOpenJournal(project) || listJobs(project).length > 0 || findAbandoned(project, now.getTime()).length > 0;
}

function isCallDue(project: Project, recent: Entry[], now: Date): boolean {
  const setbacks = readRetryState(project);
  if (listQueue(project).some((key) => isExcerptReady(setbacks, key, now.getTime()))) return true;
  // Asking git who the user is would take too long here. The worker does.
  return planAutoCompile(project, recent, () => true, now).take.length > 0;
}
