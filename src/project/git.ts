import { spawnSync } from "node:child_process";
import { findProgram } from "../base/programs.ts";
import type { Project } from "./project.ts";

const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

/** What git prints when run at the root, or undefined where it fails or is not installed. */
export function git(project: Pick<Project, "root" | "env">, args: string[], input?: string): string | undefined {
  const program = findProgram("git", project.env);
  if (!program) return undefined;
  const result = spawnSync(program, ["-c", "core.quotePath=false", ...args], {
    cwd: project.root,
    env: project.env,
    input,
    encoding: "utf8",
    maxBuffer: MAX_OUTPUT_BYTES,
    windowsHide: true,
  });
  return result.status === 0 ? result.stdout : undefined;
}

/** The user's name as an entry's `by` field holds it. */
export function authorName(project: Project): string | undefined {
  return git(project, ["config", "user.name"])?.replace(/["<>]/g, "").replace(/\s+/g, " ").trim() || undefined;
}

export function headCommit(project: Project): string | undefined {
  return git(project, ["rev-parse", "--short", "HEAD"])?.trim();
}
