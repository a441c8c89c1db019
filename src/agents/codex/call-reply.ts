// Reads the events of `codex exec --json`. Codex exits with 0 whatever the model said, so nothing is taken on trust.
import { type Fields, fieldsOf, stringOf } from "../../base/fields.ts";
import type { Reply } from "../model.ts";
import { type ApiError, bad, classifyError, classifyExit } from "../model-failure.ts";
import type { Run } from "../model-run.ts";

export const LOGIN = { title: "Codex CLI", step: "codex login" };

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `decode` turns the model's last message into the output; undefined means that it is prose. */
export function readEvents(run: Run, decode: (text: string) => unknown): Reply {
  const events = run.stdout.split("\n").map((line) => fieldsOf(parseJson(line)));
  const last = (type: string): Fields | undefined => events.findLast((event) => event.type === type);
  const completed = last("turn.completed");
  const usage = fieldsOf(completed?.usage);
  // Codex reports no price.
  const spent = { tokens: (Number(usage.input_tokens) || 0) + (Number(usage.output_tokens) || 0), costUsd: 0 };
  if (run.failure) return { ...run.failure, ...spent };
  if (!completed) {
    const message = stringOf(fieldsOf(last("turn.failed")?.error).message);
    return { ...(message ? classifyError(readError(message), LOGIN) : classifyExit(run, LOGIN)), ...spent };
  }
  const said = events.map(({ item }) => fieldsOf(item)).findLast(({ type }) => type === "agent_message");
  const output = decode(stringOf(said?.text));
  if (output === undefined) return { ...bad("The model replied in prose, not with the structured result."), ...spent };
  return { kind: "ok", output, ...spent };
}

/** Codex passes on the body of a 400 as it came, and words any other failure itself. */
function readError(message: string): ApiError {
  const body = fieldsOf(parseJson(message));
  const words = stringOf(fieldsOf(body.error).message ?? body.detail);
  if (words) return { status: 400, words };
  if (/missing environment variable|sign in again|log in again/i.test(message)) return { status: 401, words: message };
  return { status: Number(/\bstatus:? (\d{3})\b/.exec(message)?.[1]) || undefined, words: message };
}
