// What the hooks write down for capture, and how they start the worker. Nothing here reads a transcript.

import path from "node:path";
import { findHiddenOptOut } from "../../agents/gemini/environment.ts";
import type { HookCall } from "../../agents/host.ts";
import { withoutMachines } from "../../agents/own-words.ts";
import { UserError } from "../../base/errors.ts";
import { type Env, processSpace } from "../../base/process.ts";
import { rememberClient } from "../../model/client.ts";
import { engineDir } from "../../project/command.ts";
import { isLocked } from "../../project/lock.ts";
import type { Location } from "../../project/root.ts";
import { ensureState, type Store } from "../../project/state.ts";
import { readCursor } from "./cursors.ts";
import { findPrivate, isOffTheRecord, markPrivate, readConsent } from "./privacy.ts";
import {
  addJob,
  dropSession,
  type Job,
  lookAtHead,
  type OpenSession,
  recordSession,
  safeId,
} from "./session-records.ts";

/** For a session that it has to hold, it throws the sentence that the user must see. */
export function recordStart(location: Location, call: HookCall, env: Env): void {
  const { session, doubt } = admit(location, call, env);
  if (session) recordSession(location, session, { kind: "open" });
  if (doubt) throw new UserError(`This session is held, and will not be captured: ${doubt}`);
}

export function recordBoundary(location: Location, call: HookCall, event: Job["event"], env: Env): void {
  const { session } = admit(location, call, env);
  if (!session) return;
  addJob(location, { ...session, event, unsaved: call.unsaved });
  startWorker(location, env);
}

/** Gives a sentence for the user where the prompt makes its session private. The worker withdraws what is queued. */
export function recordPrompt(location: Location, call: HookCall, prompt: string, env: Env): string | undefined {
  if (!call.session || !isOffTheRecord(withoutMachines(prompt))) return undefined;
  const session = sessionOf(location, call, env);
  markPrivate(location, session);
  addJob(location, { ...session, event: "request" });
  startWorker(location, env);
  return "This session is now private. If any of it was already logged, the next start says how to forget it.";
}

function sessionOf({ root }: Location, { session, transcript, pid, source }: HookCall, env: Env): OpenSession {
  return {
    id: safeId(session),
    transcript,
    root,
    at: Date.now(),
    forkedAt: source === "fork" ? Date.now() : undefined,
    pid,
    space: processSpace(),
    ...lookAtHead({ root, env }),
  };
}

/** Gives the session if it may be captured, and otherwise marks it. */
function admit(location: Location, call: HookCall, env: Env): { session?: OpenSession; doubt?: string } {
  if (!call.session) return {};
  const session = sessionOf(location, call, env);
  const { capture, failures, ...consent } = readConsent(location, env);
  const doubt = consent.doubt ?? (capture === "none" ? undefined : findHiddenOptOut(env));
  const mark = findPrivate(location, session.id);
  if (!mark && !doubt && capture !== "none")
    return { session: { ...session, peopleOnly: capture === "interactive", failures } };

  const held = capture !== "none" && (!mark || mark.held);
  markPrivate(location, { ...session, held });
  // What was captured before the opt-out is withdrawn.
  if (!held && !mark && readCursor(location, session.id)) addJob(location, { ...session, event: "request" });
  if (!held) dropSession(location, session.id);
  else if (doubt) recordSession(location, session, { kind: "held", doubt });
  return held ? { doubt } : {};
}

/** Starts the detached worker, unless one runs: whoever holds the lock looks for jobs again after letting it go. */
export function startWorker(project: Store & { root: string }, env: Env): void {
  ensureState(project);
  rememberClient(project, ({ findRunning }) => findRunning?.(env));
  if (isLocked(project, "worker")) return;
  // Loaded here, because most session starts need no worker and cannot spare the milliseconds.
  const { spawn } = require("node:child_process") as typeof import("node:child_process");
  // Its folder is the state's, so that it never keeps a worktree from being removed.
  const options = { cwd: project.stateDir, env, detached: true, stdio: "ignore", windowsHide: true } as const;
  spawn(process.execPath, [path.join(engineDir(), "cwm.cjs"), "worker", project.root, project.stateDir], options)
    .on("error", () => {})
    .unref();
}
