// What every hook does first and last. No hook calls a model, waits or fails: each answers and leaves.

import fs from "node:fs";
import type { HookFacts, HookRunner } from "../../agents/host.ts";
import { DEFAULT_HOST, HOSTS, type HookCall, type HookReply } from "../../agents/host.ts";
import { explain } from "../../base/errors.ts";
import { stringOf } from "../../base/fields.ts";
import type { Env } from "../../base/process.ts";
import { recordBoundary, recordStart } from "../../learn/capture/record.ts";
import { findLocation, isSetUp, type Location } from "../../project/root.ts";
import { markDropped, markHeld, wasDropped } from "./dropped.ts";
import { readPayload } from "./payload.ts";
import { sessionStart } from "./session-start.ts";
import { findShare } from "./share.ts";

/** `start-part` gives a further part of the start text, where one hook cannot carry it all. */
export const HOOK_JOBS = ["session-start", "start-part", "subagent-start", "moment", "session-end", "pre-compact"];

/** A hook's command line. */
export type Invocation = { job: string; agent?: string; part?: string; plugin?: boolean };
type Run = { host: HookRunner; location: Location; call: HookCall; env: Env; withIndex: boolean };

/** Reads the agent's payload from standard input, and writes the hook's output. */
export function runHook(invocation: Invocation, env: Env): void {
  const owner = invocation.agent ? HOSTS.find(({ name }) => name === invocation.agent) : DEFAULT_HOST;
  if (!owner || env.CWM_IN_MODEL_CALL) return;
  const payload = readPayload();
  const host = owner.findGuest?.(payload) ?? owner;
  let reply: HookReply = {};
  try {
    reply = dispatch(invocation, host, host.readPayload(payload, env), env);
  } catch (error) {
    // The user is told once, at the start, and not again at each tool call.
    if (invocation.job === "session-start") reply = { message: `cwm: ${explain(error)}` };
    else fs.writeFileSync(2, `cwm: ${explain(error)}\n`);
  }
  if (reply.context === undefined && reply.message === undefined) return;
  fs.writeFileSync(1, JSON.stringify(host.writeReply(reply, stringOf(payload.hook_event_name) || "SessionStart")));
}

function dispatch(
  { job, part = "1", plugin = false }: Invocation,
  host: HookRunner,
  facts: HookFacts,
  env: Env,
): HookReply {
  if (job === "moment" && facts.moments.length === 0) return {};
  const location = findLocation(facts.launchDir, env);
  if (!isSetUp(location) && !env.CWM_PROJECT_ROOT) return {};
  const share = findShare(host, { launchDir: facts.launchDir, root: location.root, plugin }, env);
  if (!share) return {};
  const parts = facts.subagent ? 1 : share.parts;
  const call = {
    ...facts,
    agent: host.name,
    cap: host.cap,
    part: Number(part),
    parts,
    partsMissing: share.partsMissing,
  };
  const run = { host, location, call, env, withIndex: share.withIndex };
  if (job === "moment") return onMoment(run);
  if (job === "session-end" || job === "pre-compact") return onBoundary(run, job);
  return HOOK_JOBS.includes(job) && call.part <= parts ? onStart(run) : {};
}

function onStart({ host, location, call, env, withIndex }: Run): HookReply {
  if (call.part > 1 || call.subagent) return {};
  const output = JSON.parse(
    sessionStart(location, env, () => host.readsOnly || recordStart(location, call, env), withIndex),
  );
  const reply = { context: output.hookSpecificOutput.additionalContext, message: output.systemMessage };
  if (host.drops?.after.includes(call.source)) {
    markDropped(location, call);
    return { message: reply.message };
  }
  if (host.drops) markHeld(location, call);
  return reply;
}

function onMoment({ host, location, call, env }: Run): HookReply {
  if (!host.drops || call.moments[0]?.kind !== "prompt") return {};
  const dropped = wasDropped(location, call, host.drops);
  markHeld(location, call);
  return dropped
    ? { context: JSON.parse(sessionStart(location, env, () => {}, true)).hookSpecificOutput.additionalContext }
    : {};
}

function onBoundary({ host, location, call, env }: Run, job: "session-end" | "pre-compact"): HookReply {
  if (!host.readsOnly) recordBoundary(location, call, job, env);
  if (host.drops && job === "session-end") markDropped(location, call);
  return {};
}
