// What the hooks write down for capture. Nothing here reads a transcript.

import type { HookCall } from "../../agents/host.ts";
import type { Env } from "../../base/process.ts";
import { readCapture } from "../../project/config.ts";
import { lookupIn } from "../../project/project.ts";
import type { Location } from "../../project/root.ts";
import { startWorker } from "../../project/state/launch.ts";
import {
  addJob,
  isPrivate,
  type Job,
  markPrivate,
  type OpenSession,
  registerSession,
  safeId,
} from "../../project/state/sessions.ts";

export function recordStart(location: Location, call: HookCall, env: Env): void {
  const session = publicSession(location, call, env);
  if (session) registerSession(location, session);
}

export function recordBoundary(location: Location, call: HookCall, event: Job["event"], env: Env): void {
  const session = publicSession(location, call, env);
  if (!session) return;
  addJob(location, { ...session, event });
  startWorker(location, env);
}

function publicSession(location: Location, call: HookCall, env: Env): OpenSession | undefined {
  if (!call.session) return undefined;
  const { transcript, pid } = call;
  const session = { id: safeId(call.session), transcript, root: location.root, at: Date.now(), pid };
  if (readCapture(lookupIn(location, env)) === "none") {
    markPrivate(location, { ...session, forkedAt: call.source === "fork" ? session.at : undefined });
  }
  return isPrivate(location, session.id) ? undefined : session;
}
