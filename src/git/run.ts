import { UserError } from "../base/errors.ts";
import type { Env } from "../base/process.ts";
import { findProgram } from "../base/process.ts";
import { oneLine } from "../base/text.ts";

/** Git is run in `root`. */
export type GitPlace = { root: string; env: Env };
/** `said` is what git wrote to standard error, or why it could not be run. */
export type GitResult = { ok: boolean; output: Buffer; said: string };
/** Git's standard input. A list is given as lines. */
export type Input = string | string[];

const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

/** With `spool`, an open file, git's output goes there. */
export function runGit({ root, env }: GitPlace, args: string[], input?: Input, spool?: number): GitResult {
  const program = findProgram("git", env);
  if (!program) return { ok: false, output: Buffer.alloc(0), said: "git is not installed" };
  // Loaded here, because most hooks start no process and cannot spare the milliseconds.
  const { spawnSync } = require("node:child_process") as typeof import("node:child_process");
  const { status, stdout, stderr, error } = spawnSync(program, ["-c", "core.quotePath=false", ...args], {
    cwd: root,
    env,
    input: Array.isArray(input) ? input.map((line) => `${line}\n`).join("") : input,
    stdio: ["pipe", spool ?? "pipe", "pipe"],
    maxBuffer: MAX_OUTPUT_BYTES,
    windowsHide: true,
  });
  const said = oneLine(String(stderr ?? "")) || (error?.message ?? "");
  return { ok: status === 0, output: stdout ?? Buffer.alloc(0), said };
}

/** The bytes that git prints. Where it fails, the error gives git's reason. */
export function gitOutput(place: GitPlace, args: string[], input?: Input, spool?: number): Buffer {
  const { ok, output, said } = runGit(place, args, input, spool);
  if (ok) return output;
  throw new UserError(`git ${args.find((arg) => !arg.startsWith("-"))} failed in ${place.root}: ${said}`);
}

/** As `gitOutput`, as text and less the last line feed. */
export function requireGit(place: GitPlace, args: string[], input?: Input): string {
  return gitOutput(place, args, input).toString().replace(/\n$/, "");
}

/** The lines that git prints; none where it fails. */
export function gitLines(place: GitPlace, args: string[], input?: Input): string[] {
  const { ok, output } = runGit(place, args, input);
  return ok ? output.toString().split("\n").filter(Boolean) : [];
}

export function isAncestor(place: GitPlace, older: string, newer: string): boolean {
  return older === newer || runGit(place, ["merge-base", "--is-ancestor", older, newer]).ok;
}

/** The content of each object, from one start of git. */
export function readObjects(place: GitPlace, ids: string[]): Buffer[] {
  const output = ids.length > 0 ? gitOutput(place, ["cat-file", "--batch"], ids) : Buffer.alloc(0);
  let at = 0;
  return ids.map((id) => {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(output.toString("latin1", at, start).split(" ")[2]);
    if (!(size >= 0)) throw new UserError(`git cannot read the object ${id} in ${place.root}. Check it with git fsck.`);
    at = start + size + 1;
    return output.subarray(start, start + size);
  });
}
