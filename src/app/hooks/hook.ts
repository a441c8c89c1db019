// What every hook does first and last. No hook calls a model, waits or fails: each answers and leaves.
import fs from "node:fs";
import { DEFAULT_HOST, HOSTS, type HookCall, type HookReply, type Host } from "../../agents/host.ts";
import { explain } from "../../base/errors.ts";
import { type Fields, stringOf } from "../../base/fields.ts";
import type { Env } from "../../base/process.ts";
import { recordBoundary, recordStart } from "../../learn/capture/record.ts";
import { findLocation, isSetUp, type Location } from "../../project/root.ts";
import { readPayload } from "./payload.ts";
import { sessionStart } from "./session-start.ts";
import { findShare } from "./share.ts";

/** `start-part` gives a further part of the start text, where one hook cannot carry it all. */
export const HOOK_JOBS = ["session-start", "start-part", "subagent-start", "moment", "session-end", "pre-compact"];

/** A hook's command line. */
export type Invocation = { job: string; agent?: string; part?: string; plugin?: boolean };

/** Reads the agent's payload from standard input, and writes the hook's output. */
export function runHook(invocation: Invocation, env: Env): void {
  const host = invocation.agent ? HOSTS.find(({ name }) => name === invocation.agent) : DEFAULT_HOST;
  if (!host || env.CWM_IN_MODEL_CALL) return;
  let payload: Fields = {};
  let reply: HookReply = {};
  try {
    payload = readPayload();
    reply = handle(invocation, host, payload, env);
  } catch (error) {
    // The user is told once, at the start, and not again at each tool call.
    if (invocation.job === "session-start") reply = { message: `cwm: ${explain(error)}` };
    else fs.writeFileSync(2, `cwm: ${explain(error)}\n`);
  }
  if (reply.context === undefined && reply.message === undefined) return;
  fs.writeFileSync(1, JSON.stringify(host.writeReply(reply, stringOf(payload.hook_event_name) || "SessionStart")));
}

function handle({ job, part = "1", plugin = false }: Invocation, host: Host, payload: Fields, env: Env): HookReply {
  const facts = host.readPayload(payload, env);
  if (job === "moment" && facts.moments.length === 0) return {};
  const location = findLocation(facts.launchDir, env);
  if (!isSetUp(location) && !env.CWM_PROJECT_ROOT) return {};
  const call: HookCall = { ...facts, agent: host.name, cap: host.cap, part: Number(part), parts: 1 };
  const share = findShare(host, { launchDir: call.launchDir, root: location.root, plugin }, env);
  if (!share) return {};
  switch (job) {
    case "session-start":
    case "start-part":
    case "subagent-start":
      return start(location, { ...call, parts: call.subagent ? 1 : share.parts }, env, share.withIndex);
    case "session-end":
    case "pre-compact":
      recordBoundary(location, call, job, env);
      return {};
    default:
      return {};
  }
}

function start(location: Location, call: HookCall, env: Env, withIndex: boolean): HookReply {
  if (call.part > 1 || call.subagent) return {};
  const output = JSON.parse(sessionStart(location, env, () => recordStart(location, call, env), withIndex));
  return { context: output.hookSpecificOutput.additionalContext, message: output.systemMessage };
}
