// What a failed call means. Only a fault that is known to lie in one request is `bad`: if an account's trouble were
// blamed on the excerpts, each would be tried again and again, and then parked.
import { clip, oneLine } from "../base/text.ts";
import type { Failed } from "./model.ts";
import type { Run } from "./model-run.ts";

/** `status` is the API's, where the client gives it; `words` are the API's or the client's own. */
export type ApiError = { status?: number; words: string };
/** How a client's user is told to log in. */
export type Login = { title: string; step: string };

export const MAX_SHOWN_CHARS = 300;
const TOO_LONG = /prompt is too long|input is too long|context (?:window|length|limit)|request too large/i;
const OWN_FAULT = /output token maximum|max_output_tokens|usage policy|content.filter|not valid JSON|invalid.prompt/i;
const LOGGED_OUT = /not logged in|token (?:has expired|revoked|has been revoked)|invalid api key|authentication_error/i;
export const LIMITED = /(?:usage|rate|session|weekly|\d-hour) limit|hit your limit/i;
const LIMIT_REACHED = "A rate limit or usage limit was reached";
const UNREACHED = "The model could not be reached";

export const bad = (cause: string): Failed => ({ kind: "bad", cause });
const outage = (cause: string): Failed => ({ kind: "outage", cause });
export const shown = (words: string): string => clip(oneLine(words), MAX_SHOWN_CHARS) || "no message";

export function classifyError({ status = 0, words }: ApiError, login: Login): Failed {
  const said = shown(words);
  if (status === 401 || LOGGED_OUT.test(words)) {
    const cure = `Run ${login.step}, or check the API key.`;
    return outage(`${login.title} is not logged in, or its login has expired (${said}). ${cure}`);
  }
  if (status === 429 || LIMITED.test(words)) return outage(`${LIMIT_REACHED} (${said}).`);
  if (status === 413 || TOO_LONG.test(words)) return bad("The request was too long for the model.");
  if (status !== 403 && OWN_FAULT.test(words)) return bad(`The model gave no valid reply (${said}).`);
  if (status === 404) return outage(`The model was not found (${said}). Check CWM_MODEL.`);
  if (status >= 400 && status < 500 && status !== 408) return outage(`The API refused the call (${said}).`);
  return outage(`${UNREACHED} (${said}).`);
}

/** For a client that printed no result at all. */
export function classifyExit({ stdout, stderr, code }: Run, login: Login): Failed {
  const words = stderr || stdout;
  if (LIMITED.test(words) && words.length <= MAX_SHOWN_CHARS) return classifyError({ words }, login);
  const isOld = /unknown (?:option|configuration)|unexpected argument|unrecognized subcommand/i.test(words);
  return outage(
    `${login.title} ended with code ${code} and no result (${shown(words)}).${isOld ? ` Update ${login.title}.` : ""}`,
  );
}

/** Whether an outage is of a kind that ends without anyone's help. */
export function isPassing(cause: string): boolean {
  return cause.startsWith(LIMIT_REACHED) || cause.startsWith(UNREACHED) || cause.includes("CWM_MODEL_TIMEOUT_SECONDS");
}
