import { UserError } from "./errors.ts";
import type { Env } from "./process.ts";
import { findProgram } from "./programs.ts";
import { oneLine } from "./text.ts";

/** Git is run in `root`. */
export type GitPlace = { root: string; env: Env };
/** `said` is what git wrote to standard error, or why it could not be run. */
export type GitResult = { ok: boolean; output: Buffer; said: string };

const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

export function runGit({ root, env }: GitPlace, args: string[], input?: string | Buffer): GitResult {
  const program = findProgram("git", env);
  if (!program) return { ok: false, output: Buffer.alloc(0), said: "git is not installed" };
  // Loaded here, because most hooks start no process and cannot spare the milliseconds.
  const { spawnSync } = require("node:child_process") as typeof import("node:child_process");
  const options = { cwd: root, env, input, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true };
  const { status, stdout, stderr, error } = spawnSync(program, ["-c", "core.quotePath=false", ...args], options);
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
