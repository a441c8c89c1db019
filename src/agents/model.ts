// Calling a model: one question to an agent's own client, with no tools, hooks, memory or saved session.
import type { Finding } from "../base/errors.ts";
import type { Env } from "../base/process.ts";
import { clip, oneLine } from "../base/text.ts";
import type { Settings } from "./claude/settings.ts";

export type BackendName = "claude" | "codex";

export type Backend = {
  /** The agent's name, which is also its program's. */
  name: BackendName;
  title: string;
  /** Names the program where it is not on PATH. */
  variable: string;
  /** The oldest version of the client on which the call is known to work. */
  minVersion: string;
  /** The program that is running this hook. */
  findRunning?: (env: Env) => string | undefined;
  /** The program, in the places where its installers put it. */
  findOffPath?: (env: Env) => string | undefined;
};

/** How to run a client for one project. */
export type Client = {
  program: string;
  /** A private folder, with nothing for the client to load. */
  dir: string;
  env: Env;
  timeoutSeconds: number;
  root: string;
  /** The project's settings, which may name a credential. A later file wins. */
  settings: Settings[];
  /** Whether the user wrote a settings file. One that came with a clone may not choose a command or an address. */
  isOwn: (settings: Settings) => boolean;
};

/** With neither, a session goes where any other would. `profile` is the client's name for a provider and its model. */
export type Route = { profile?: string; refusal?: string };

export type Request = { profile?: string; model: string; systemFile: string; prompt: string; schema: object };

export type Spent = { tokens: number; costUsd: number };
/** `bad` is the fault of this request or its reply, and may never mend; `outage` would hit any request. */
export type Failed = { kind: "bad" | "outage"; cause: string; timedOut?: boolean; needsPerson?: boolean };

/** With a `failure` the client did not start, or did not end by itself. */
export type ClientRun = { stdout: string; stderr: string; code: number | null; failure?: Failed };

export type Reply = Spent & ({ kind: "ok"; output: unknown } | Failed);

export type Driver = {
  /** Why nothing may be sent, where the call would not be paid by the credential that the project's sessions use. */
  findRefusal?: (client: Client) => Finding | undefined;
  /** The way back to the provider that had a session of this agent. `isBackend`: it makes the other calls too. */
  findRoute?: (provider: string, env: Env, isBackend: boolean) => Route;
  /** The variables that may hold its credential. */
  listKeyNames: (client: Client) => string[];
  call: (client: Client, request: Request) => Promise<Reply>;
  /** Who pays for the calls. It calls no model. Ask it only of a client of `minVersion` or later. */
  findPayer: (client: Client) => Promise<Finding>;
};

// What a failed call means. Only a fault that is known to lie in one request is `bad`: if an account's trouble were
// blamed on the excerpts, each would be tried again and again, and then parked.

/** `status` is the API's, where the client gives it; `words` are the API's or the client's own. */
export type ApiError = { status?: number; words: string };
/** How a client's user is told to log in. */
export type Login = { title: string; step: string };

export const MAX_SHOWN_CHARS = 300;
const TOO_LONG = /prompt is too long|input is too long|context (?:window|length|limit)|request too large/i;
const OWN_FAULT = /output token maximum|max_output_tokens|usage policy|content.filter|not valid JSON|invalid.prompt/i;
const LOGGED_OUT = /not logged in|token (?:has expired|revoked|has been revoked)|invalid api key|authentication_error/i;
export const LIMITED = /(?:usage|rate|session|weekly|\d-hour) limit|hit your limit/i;

export const bad = (cause: string): Failed => ({ kind: "bad", cause });
export const IN_PROSE: Failed = { kind: "bad", cause: "The model replied in prose, not with the structured result." };
const outage = (cause: string): Failed => ({ kind: "outage", cause, needsPerson: true });
/** An outage that ends without anyone's help. */
const passing = (cause: string): Failed => ({ kind: "outage", cause });
export const quoteClient = (words: string): string => clip(oneLine(words), MAX_SHOWN_CHARS) || "no message";

export function classifyError({ status = 0, words }: ApiError, login: Login): Failed {
  const said = quoteClient(words);
  if (status === 401 || LOGGED_OUT.test(words)) {
    const cure = `Run ${login.step}, or check the API key.`;
    return outage(`${login.title} is not logged in, or its login has expired (${said}). ${cure}`);
  }
  if (status === 429 || LIMITED.test(words)) return passing(`A rate limit or usage limit was reached (${said}).`);
  if (status === 413 || TOO_LONG.test(words)) return bad("The request was too long for the model.");
  if (status !== 403 && OWN_FAULT.test(words)) return bad(`The model gave no valid reply (${said}).`);
  if (status === 404) return outage(`The model was not found (${said}). Check CWM_MODEL.`);
  if (status >= 400 && status < 500 && status !== 408) return outage(`The API refused the call (${said}).`);
  return passing(`The model could not be reached (${said}).`);
}

/** For a client that printed no result at all. */
export function classifyExit({ stdout, stderr, code }: ClientRun, login: Login): Failed {
  const words = stderr || stdout;
  if (LIMITED.test(words) && words.length <= MAX_SHOWN_CHARS) return classifyError({ words }, login);
  const isOld = /unknown (?:option|configuration)|unexpected argument|unrecognized subcommand/i.test(words);
  return outage(
    `${login.title} ended with code ${code} and no result (${quoteClient(words)}).${isOld ? ` Update ${login.title}.` : ""}`,
  );
}
