// The three hooks. None reads a transcript, calls a model or fails: each records what happened and leaves.
import fs from "node:fs";
import { explain } from "../base/errors.ts";
import type { Env } from "../base/process.ts";
import { fieldsOf, stringOf } from "../claude/fields.ts";
import { readSwitch } from "../project/config.ts";
import { lookupIn } from "../project/project.ts";
import { findLocation, isSetUp } from "../project/root.ts";
import { startWorker } from "../state/launch.ts";
import { addJob, isPrivate, markPrivate, registerSession, safeId } from "../state/sessions.ts";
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
  // The payload's `cwd` follows the agent's `cd`; the launch folder does not.
  const location = findLocation(env.CLAUDE_PROJECT_DIR || stringOf(payload.cwd) || process.cwd(), env);
  if (!isSetUp(location) && !env.CWM_PROJECT_ROOT) return "";
  const role = asPlugin ? pluginRole(location, env) : "full";
  if (role === "none") return "";
  const given = stringOf(payload.session_id);
  const pid = Number(env.CLAUDE_PID) > 0 ? Number(env.CLAUDE_PID) : undefined;
  const session = {
    id: safeId(given),
    transcript: stringOf(payload.transcript_path),
    root: location.root,
    at: Date.now(),
    pid,
  };
  const mayCapture = (): boolean => {
    if (!given) return false;
    if (!readSwitch(lookupIn(location, env), "CWM_CAPTURE", true)) {
      markPrivate(location, { ...session, forkedAt: payload.source === "fork" ? session.at : undefined });
    }
    return !isPrivate(location, session.id);
  };

  if (event === "session-start") {
    return sessionStart(location, env, () => mayCapture() && registerSession(location, session), role === "full");
  }
  if ((event === "session-end" || event === "pre-compact") && mayCapture()) {
    addJob(location, { ...session, event });
    startWorker(location, env);
  }
  return "";
}
