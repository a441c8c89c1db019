import type { SpawnSyncOptionsWithBufferEncoding, SpawnSyncReturns } from "node:child_process";
import { UserError } from "./errors.ts";
import type { Env } from "./process.ts";
import { findProgram } from "./programs.ts";
import { oneLine } from "./text.ts";

/** Git is run in `root`. */
export type GitPlace = { root: string; env: Env };
/** `said` is what git wrote to standard error, or why it could not be run. */
export type GitResult = { ok: boolean; output: Buffer; said: string };

const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

/** Undefined where git is not installed. */
export function spawnGit(
  { root, env }: GitPlace,
  args: string[],
  options: SpawnSyncOptionsWithBufferEncoding,
): SpawnSyncReturns<Buffer> | undefined {
  const program = findProgram("git", env);
  if (!program) return undefined;
  // Loaded here, because most hooks start no process and cannot spare the milliseconds.
  const { spawnSync } = require("node:child_process") as typeof import("node:child_process");
  return spawnSync(program, ["-c", "core.quotePath=false", ...args], { cwd: root, env, windowsHide: true, ...options });
}

export function runGit(place: GitPlace, args: string[], input?: string | Buffer): GitResult {
  const result = spawnGit(place, args, { input, maxBuffer: MAX_OUTPUT_BYTES });
  if (!result) return { ok: false, output: Buffer.alloc(0), said: "git is not installed" };
  const { status, stdout, stderr, error } = result;
  return { ok: status === 0, output: stdout ?? Buffer.alloc(0), said: error?.message ?? oneLine(String(stderr)) };
}

/** What git prints, less the last line feed. Where it fails, the error gives git's reason. */
export function requireGit(place: GitPlace, args: string[], input?: string | Buffer): string {
  const { ok, output, said } = runGit(place, args, input);
  if (ok) return output.toString().replace(/\n$/, "");
  throw new UserError(`git ${args[0]} failed in ${place.root}: ${said}`);
}

/** The lines that git prints; none where it fails. */
export function gitLines(place: GitPlace, args: string[], input?: string): string[] {
  const { ok, output } = runGit(place, args, input);
  return ok ? output.toString().split("\n").filter(Boolean) : [];
}

export function isAncestor(place: GitPlace, older: string, newer: string): boolean {
  return older === newer || runGit(place, ["merge-base", "--is-ancestor", older, newer]).ok;
}
