// The three hooks. None reads a transcript, calls a model or fails: each records what happened and leaves.
import fs from "node:fs";
import type { HookCall } from "../../agents/host.ts";
import { explain } from "../../base/errors.ts";
import { fieldsOf, stringOf } from "../../base/fields.ts";
import type { Env } from "../../base/process.ts";
import { recordBoundary, recordStart } from "../../learn/capture/record.ts";
import { findLocation, isSetUp } from "../../project/root.ts";
import { pluginRole } from "./plugin.ts";
import { sessionStart } from "./session-start.ts";

export const HOOK_EVENTS = ["session-start", "session-end", "pre-compact"] as const;

/** Reads the client's payload from standard input, and writes the hook's output. */
export function runHook(event: string | undefined, env: Env, asPlugin = false): void {
  try {
    if (!env.CWM_IN_MODEL_CALL) fs.writeFileSync(1, handle(event, readPayload(), env, asPlugin));
  } catch (error) {
    const message = `cwm: ${explain(error)}`;
    fs.writeFileSync(
      event === "session-start" ? 1 : 2,
      event === "session-start" ? JSON.stringify({ systemMessage: message }) : `${message}\n`,
    );
  }
}

function readPayload(): Record<string, unknown> {
  try {
    return fieldsOf(JSON.parse(fs.readFileSync(0, "utf8").trim()));
  } catch {
    return {};
  }
}

function handle(event: string | undefined, payload: Record<string, unknown>, env: Env, asPlugin: boolean): string {
  const call: HookCall = {
    session: stringOf(payload.session_id),
    transcript: stringOf(payload.transcript_path),
    launchDir: env.CLAUDE_PROJECT_DIR || stringOf(payload.cwd) || process.cwd(),
    source: stringOf(payload.source),
    pid: Number(env.CLAUDE_PID) > 0 ? Number(env.CLAUDE_PID) : undefined,
  };
  const location = findLocation(call.launchDir, env);
  if (!isSetUp(location) && !env.CWM_PROJECT_ROOT) return "";
  const role = asPlugin ? pluginRole(location, env) : "full";
  if (role === "none") return "";
  if (event === "session-start") {
    return sessionStart(location, env, () => recordStart(location, call, env), role === "full");
  }
  if (event === "session-end" || event === "pre-compact") recordBoundary(location, call, event, env);
  return "";
}
