import { fieldsOf, stringOf } from "../../base/fields.ts";
import { clip, oneLine } from "../../base/text.ts";

/** `bad` is the fault of this request or its reply, and may never mend; `outage` would hit any request. */
export type Reply = { tokens: number; costUsd: number } & (
  | { kind: "ok"; output: unknown }
  | { kind: "bad" | "outage"; cause: string; timedOut?: boolean }
);

const LOGIN = /not logged in|\/login|invalid api key|token has expired|authentication_error/i;
const LIMIT = /(?:usage|rate|session|weekly|\d-hour) limit|hit your limit|credit balance/i;
const MAX_NOTICE_CHARS = 300;

/** Reads the client's JSON result. Its exit code and `subtype` say "success" for many failures, so neither is used. */
export function readReply(stdout: string, stderr: string, exitCode: number | null): Reply {
  const result = findResult(stdout);
  const counts = Object.entries(fieldsOf(result.usage)).filter(([name]) => name.endsWith("_tokens"));
  const spent = {
    tokens: counts.reduce((sum, [, value]) => sum + (Number(value) || 0), 0),
    costUsd: Number(result.total_cost_usd) || 0,
  };
  if (!result.is_error && result.structured_output) return { kind: "ok", output: result.structured_output, ...spent };

  const text = oneLine(stringOf(result.result) || (Object.keys(result).length > 0 ? "" : stderr || stdout));
  const said = clip(text, MAX_NOTICE_CHARS) || stringOf(result.subtype) || "no message";
  const notice = result.is_error || text.length <= MAX_NOTICE_CHARS ? text : "";
  const status = Number(result.api_error_status);
  const outage = (cause: string): Reply => ({ kind: "outage", cause, ...spent });
  const bad = (cause: string): Reply => ({ kind: "bad", cause, ...spent });

  if (
    status === 401 ||
    status === 403 ||
    result.api_error === "no_credential" ||
    (result.is_error && LOGIN.test(notice))
  ) {
    return outage(
      `Claude Code is not logged in, or its login has expired (${said}). Run /login, or check the API key.`,
    );
  }
  if (status === 429 || (LIMIT.test(notice) && (result.is_error || /reached|resets?|hit your/i.test(notice)))) {
    return outage(`A rate limit or usage limit was reached (${said}).`);
  }
  if (result.terminal_reason === "prompt_too_long") return bad("The request was too long for the model.");
  if (Object.keys(result).length === 0) return outage(`claude ended with code ${exitCode} and no result (${said}).`);
  if (!result.is_error) return bad("The model replied in prose, not with the structured result.");
  if (status === 404) return outage(`The model was not found (${said}). Check CWM_MODEL.`);
  if (
    status === 400 ||
    status === 413 ||
    /^error_max/.test(stringOf(result.subtype)) ||
    /output token maximum|usage policy/i.test(text) ||
    /refus|max_tokens/.test(stringOf(result.stop_reason))
  ) {
    return bad(`The model gave no valid reply (${said}).`);
  }
  return outage(`The model could not be reached (${said}).`);
}

/** A wrapper script may print lines of its own first, and a verbose client prints every message in an array. */
function findResult(stdout: string): Record<string, unknown> {
  for (const text of [stdout, ...stdout.split("\n").reverse()]) {
    try {
      return fieldsOf([JSON.parse(text)].flat().at(-1));
    } catch {
      // Not the result: try the next line.
    }
  }
  return {};
}
