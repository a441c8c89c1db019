import { type GitPlace, runGit } from "../git/run.ts";
import type { Project } from "./project.ts";

/** What git prints when run at the root, or undefined where it fails or is not installed. */
export function git(place: GitPlace, args: string[], input?: string): string | undefined {
  const { ok, output } = runGit(place, args, input);
  return ok ? output.toString() : undefined;
}

/** The user's name as an entry's `by` field holds it. */
export function authorName(project: Project): string | undefined {
  return git(project, ["config", "user.name"])?.replace(/["<>]/g, "").replace(/\s+/g, " ").trim() || undefined;
}

export function headCommit(project: Project): string | undefined {
  return git(project, ["rev-parse", "--short", "HEAD"])?.trim();
}
