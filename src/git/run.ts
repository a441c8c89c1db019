// The one way to start git. A failure is an error, and never an empty answer.

import type { SpawnSyncReturns } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../base/errors.ts";
import { type Env, findProgram } from "../base/process.ts";
import { oneLine } from "../base/text.ts";
import { findCheckout } from "./checkout.ts";

/** Git is run in `root`. */
export type GitPlace = { root: string; env: Env };
/** Git's standard input. A list is given as lines. */
export type Input = string | string[];

const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;
/** The exit code with which git answers a question with "no". */
const NO = 1;

export class GitError extends UserError {
  /** What git wrote to standard error, or why it could not be started. */
  readonly said: string;
  readonly exitCode: number | null;

  constructor({ root }: GitPlace, args: string[], said: string, exitCode: number | null) {
    super(`git ${args.find((arg) => !arg.startsWith("-"))} failed in ${root}: ${said}`);
    this.said = said;
    this.exitCode = exitCode;
  }
}

/** Whether there is a repository within reach, and a git program to ask about it. This starts no process. */
export function hasGit({ root, env }: GitPlace): boolean {
  const gitDir = findCheckout(root)?.gitDir;
  return gitDir !== undefined && fs.existsSync(path.join(gitDir, "HEAD")) && findProgram("git", env) !== undefined;
}

/** What git prints, less the last line feed. Any failure throws a `GitError`. */
export function run(place: GitPlace, args: string[], input?: Input): string {
  return runForBytes(place, args, input).toString().replace(/\n$/, "");
}

const answers = new Map<string, string>();

/** `run` for a question whose answer stays the same while cwm runs, such as one about commits that it names by id. */
export function askOnce(place: GitPlace, args: string[], input?: Input): string {
  const question = [place.root, ...args, input].join("\0");
  const answer = answers.get(question) ?? run(place, args, input);
  answers.set(question, answer);
  return answer;
}

/**
 * `run` for a question whose "no" is exit code 1, such as `config`, `grep`, `merge-base` or `rev-parse --verify -q`.
 * That gives undefined, and so does a project without git. Any other failure throws.
 */
export function tryRun(place: GitPlace, args: string[], input?: Input): string | undefined {
  try {
    return run(place, args, input);
  } catch (error) {
    if (error instanceof GitError && (error.exitCode === NO || !hasGit(place))) return undefined;
    throw error;
  }
}

/** All that git and its hooks print, on either stream. A failure's reason has both too, as a hook may use either. */
export function runAloud(place: GitPlace, args: string[]): string {
  const { status, stdout, stderr } = spawnGit(place, args);
  const printed = `${stdout}\n${stderr}`;
  if (status === 0) return printed;
  throw new GitError(place, args, oneLine(printed), status);
}

/** A partial clone fetches each file that it lacks. Here git fails instead, unless the environment says otherwise. */
export const offline = ({ root, env }: GitPlace): GitPlace => ({ root, env: { GIT_NO_LAZY_FETCH: "1", ...env } });

export function isPartialClone(place: GitPlace): boolean {
  return tryRun(place, ["config", "--get-regexp", "^remote\\..*\\.promisor$", "true"]) !== undefined;
}

/** Asks `offline`. Undefined where a partial clone lacks a file that the answer needs. */
export function askOffline<T>(place: GitPlace, ask: (place: GitPlace) => T): T | undefined {
  try {
    return ask(offline(place));
  } catch (error) {
    if (error instanceof UserError && isPartialClone(place)) return undefined;
    throw error;
  }
}

/** The records of git's output, less empty ones. After `-z` the separator is "\0". */
export function linesOf(output: string | undefined, separator = "\n"): string[] {
  return output?.split(separator).filter(Boolean) ?? [];
}

/** The content of each object, from one start of git. */
export function readObjects(place: GitPlace, ids: string[]): Buffer[] {
  const output = ids.length > 0 ? runForBytes(place, ["cat-file", "--batch"], ids) : Buffer.alloc(0);
  let at = 0;
  return ids.map((id) => {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(output.toString("latin1", at, start).split(" ")[2]);
    if (!(size >= 0)) throw new UserError(`git cannot read the object ${id} in ${place.root}. Check it with git fsck.`);
    at = start + size + 1;
    return output.subarray(start, start + size);
  });
}

export function runForBytes(place: GitPlace, args: string[], input?: Input): Buffer {
  const { status, stdout, stderr, error } = spawnGit(place, args, input);
  if (status === 0) return stdout;
  const said = oneLine(String(stderr ?? "")) || (error?.message ?? `it ended with exit code ${status}`);
  throw new GitError(place, args, said, status);
}

function spawnGit(place: GitPlace, args: string[], input?: Input): SpawnSyncReturns<Buffer> {
  const program = findProgram("git", place.env);
  if (!program) throw new GitError(place, args, "git is not installed", null);
  // Loaded here, because most hooks start no process and cannot spare the milliseconds.
  const { spawnSync } = require("node:child_process") as typeof import("node:child_process");
  return spawnSync(program, ["-c", "core.quotePath=false", ...args], {
    cwd: place.root,
    env: place.env,
    input: Array.isArray(input) ? input.map((line) => `${line}\n`).join("") : input,
    maxBuffer: MAX_OUTPUT_BYTES,
    windowsHide: true,
  });
}

/** Turns a failure of git's in `action` into a sentence for the user. `said` is git's own reason. */
export function explainFailure<T>(message: (said: string) => string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof GitError ? new UserError(message(error.said)) : error;
  }
}
