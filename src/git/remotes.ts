// Where a remote is, and the only git calls that reach one. Each of those throws a `GitError` with git's reason.

import { configValue } from "./revisions.ts";
import { type GitPlace, isPartialClone, run, runAloud } from "./run.ts";

/** `host` is empty for a folder, and holds no password. `path` is such as `team/shop`. */
export type Address = { host: string; path: string };

/** A URL, or ssh's short form. One letter before a colon is a drive. */
const ON_A_HOST = /^(?:(\w+):\/\/(?:[^/]*@)?([^/:]+)(:\d+)?\/|(?:[^/@]+@)?([^/\\:]{2,}):(?!\/\/))(.*)/;

export function parseAddress(url: string): Address {
  const [, scheme, host, port = "", shortHost, path = url] = ON_A_HOST.exec(url) ?? [];
  // The port of ssh is not that of the web pages.
  const withPort = `${host ?? shortHost ?? ""}${scheme?.startsWith("http") ? port : ""}`;
  return { host: withPort.toLowerCase(), path: path.replace(/^\/+|(?:\.git)?\/*$/g, "") };
}

/** Where git reaches it. If `insteadOf` turns that into a folder, where the configuration says that it is. */
export function locateRemote(place: GitPlace, remote: string): Address {
  const reached = parseAddress(run(place, ["remote", "get-url", remote]));
  return reached.host ? reached : parseAddress(configValue(place, `remote.${remote}.url`) ?? "");
}

/** The branch that the remote calls its default, else the first of `others` that it has. */
export function askForDefault(top: GitPlace, remote: string, others: string[]): string | undefined {
  const listed = run(top, ["ls-remote", "--symref", remote, "HEAD", ...others.map((name) => `refs/heads/${name}`)]);
  const named = /^ref: refs\/heads\/(\S+)\tHEAD\n\w+\tHEAD$/m.exec(listed)?.[1];
  return named ?? others.find((name) => `${listed}\n`.includes(`\trefs/heads/${name}\n`));
}

/** Git remembers a remote's default branch from the day of the clone. This reaches no remote. */
export function rememberDefault(top: GitPlace, remote: string, name: string): void {
  run(top, ["remote", "set-head", remote, name]);
}

/** Brings the remote-tracking copies of the branches up to date, and drops those that the remote has deleted. */
export function fetchBranches(top: GitPlace, remote: string, names: string[]): void {
  const refspecs = names.map((name) => `+refs/heads/${name}:refs/remotes/${remote}/${name}`);
  run(top, ["fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", remote, ...refspecs]);
}

/** Gives a partial clone the files of a commit that lie in the folders. For a diff, git fetches all of them at once. */
export function fetchFiles(top: GitPlace, commit: string, folders: string[]): void {
  if (!isPartialClone(top)) return;
  const nothing = run(top, ["hash-object", "-t", "tree", "--stdin"], "");
  run(top, ["--literal-pathspecs", "diff-tree", "-r", "--shortstat", nothing, commit, "--", ...folders]);
}

/**
 * It fails unless the remote's branch is still at `expected`; undefined says that it has none. It returns what the
 * remote said.
 */
export function pushCommit(top: GitPlace, remote: string, commit: string, ref: string, expected?: string): string {
  const only = ["--no-follow-tags", "--recurse-submodules=no", `--force-with-lease=${ref}:${expected ?? ""}`];
  return runAloud(top, ["push", "--quiet", ...only, remote, `${commit}:${ref}`]);
}
