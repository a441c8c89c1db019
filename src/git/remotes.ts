// The only git calls that reach a remote. Each throws a `GitError` with git's reason.

import { type GitPlace, run } from "./run.ts";

/** Brings the remote-tracking copies of the branches up to date, and drops those that the remote has deleted. */
export function fetchBranches(top: GitPlace, remote: string, names: string[]): void {
  const refspecs = names.map((name) => `+refs/heads/${name}:refs/remotes/${remote}/${name}`);
  run(top, ["fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", remote, ...refspecs]);
}

/** Only a clone knows the remote's default branch by itself. */
export function askForDefault(top: GitPlace, remote: string): void {
  run(top, ["remote", "set-head", remote, "--auto"]);
}

/** It fails unless the remote's branch is still at `expected`. Undefined says that it has none. */
export function pushCommit(top: GitPlace, remote: string, commit: string, ref: string, expected?: string): void {
  run(top, ["push", "--quiet", `--force-with-lease=${ref}:${expected ?? ""}`, remote, `${commit}:${ref}`]);
}

/** As the configuration gives it. This reaches no remote. */
export function addressOfRemote(top: GitPlace, remote: string): string {
  return run(top, ["remote", "get-url", remote]);
}
