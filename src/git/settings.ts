// What git's configuration says.

import { type GitPlace, hasGit, linesOf, run, tryRun } from "./run.ts";

export function configValue(place: GitPlace, key: string): string | undefined {
  return tryRun(place, ["config", "--get", key]);
}

/** The user's name as an entry's `by` field holds it. */
export function authorName(place: GitPlace): string | undefined {
  return configValue(place, "user.name")?.replace(/["<>]/g, "").replace(/\s+/g, " ").trim() || undefined;
}

export function listRemotes(place: GitPlace): string[] {
  return hasGit(place) ? linesOf(run(place, ["remote"])) : [];
}
