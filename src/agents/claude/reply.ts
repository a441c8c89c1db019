import { type Fields, fieldsOf, stringOf } from "../../base/fields.ts";
import type { Failed, Reply } from "../model.ts";
import { bad, classifyError, classifyExit, LIMITED, MAX_SHOWN_CHARS } from "../model-failure.ts";
import type { Run } from "../model-run.ts";

const LOGIN = { title: "Claude Code", step: "/login" };

/** Reads the client's JSON result. Its exit code and `subtype` say "success" for many failures, so neither is used. */
export function readReply(run: Run): Reply {
  const result = findResult(run.stdout);
  const counts = Object.entries(fieldsOf(result.usage)).filter(([name]) => name.endsWith("_tokens"));
  const spent = {
    tokens: counts.reduce((sum, [, value]) => sum + (Number(value) || 0), 0),
    costUsd: Number(result.total_cost_usd) || 0,
  };
  if (run.failure) return { ...run.failure, ...spent };
  if (!result.is_error && result.structured_output) return { kind: "ok", output: result.structured_output, ...spent };
  return { ...(Object.keys(result).length > 0 ? readFailure(result) : classifyExit(run, LOGIN)), ...spent };
}

function readFailure(result: Fields): Failed {
  const words = stringOf(result.result) || stringOf(result.subtype);
  if (/^error_max/.test(stringOf(result.subtype)) || /refus|max_tokens/.test(stringOf(result.stop_reason))) {
    return bad(`The model gave no valid reply (${stringOf(result.stop_reason) || words}).`);
  }
  // Some versions give the notice of a limit as if the model had said it.
  const isNotice = words.length <= MAX_SHOWN_CHARS && LIMITED.test(words) && /reached|resets?|hit your/i.test(words);
  if (!result.is_error && !isNotice) return bad("The model replied in prose, not with the structured result.");
  return classifyError({ status: statusOf(result, words), words }, LOGIN);
}

function statusOf(result: Fields, words: string): number | undefined {
  if (result.api_error === "no_credential") return 401;
  if (result.terminal_reason === "prompt_too_long") return 413;
  return Number(result.api_error_status ?? /^API Error: (\d{3})/.exec(words)?.[1]) || undefined;
}

/** A wrapper script may print lines of its own first, and a verbose client prints every message in an array. */
function findResult(stdout: string): Fields {
  for (const text of [stdout, ...stdout.split("\n").reverse()]) {
    try {
      return fieldsOf([JSON.parse(text)].flat().at(-1));
    } catch {
      // Not the result: try the next line.
    }
  }
  return {};
}
