// Reading and making commits by git's plumbing, which touches no work tree, index or HEAD. Paths are from the top.

import { UserError } from "../base/errors.ts";
import { GitError, type GitPlace, linesOf, readObjects, run } from "./run.ts";

/** `author` and `committer` are git's own lines: name, address and time. */
export type Commit = {
  id: string;
  tree: string;
  parents: string[];
  author: string;
  committer: string;
  message: string;
};
/** A file on one side of a commit. */
export type GitFile = { mode: string; id: string };
export type Difference = { file: string; before?: GitFile; after?: GitFile };
/** A new text, an object that exists, or null to remove the file. */
export type Content = string | GitFile | null;

const SCRATCH_REF = "refs/cwm/scratch";
/** Paths on one command line. */
const MAX_PATHS = 200;

/** An object never changes, so it is read once. */
const objects = new Map<string, Buffer>();

/** `others` are read in the same start of git, if it takes one. */
export function readObject(top: GitPlace, id: string, others: () => string[] = () => []): Buffer {
  const wanted = objects.has(id) ? [] : [...new Set([id, ...others()])].filter((each) => !objects.has(each));
  for (const [index, bytes] of readObjects(top, wanted).entries()) objects.set(wanted[index] ?? "", bytes);
  return objects.get(id) ?? Buffer.alloc(0);
}

export function readCommit(top: GitPlace, id: string, others?: () => string[]): Commit {
  const text = readObject(top, id, others).toString();
  const head = text.slice(0, text.indexOf("\n\n"));
  const values = (name: string): string[] => head.match(new RegExp(`(?<=^${name} ).*`, "gm")) ?? [];
  const [tree = "", author = "", committer = ""] = ["tree", "author", "committer"].map((name) => values(name)[0]);
  return { id, tree, parents: values("parent"), author, committer, message: text.slice(head.length + 2) };
}

/** Those that `tip` has and none of `bases` has, oldest first. A base that git has since dropped is passed over. */
export function listCommitsBetween(top: GitPlace, bases: string[], tip: string): Commit[] {
  const range = [tip, ...bases.map((base) => `^${base}`)];
  const ids = linesOf(run(top, ["rev-list", "--ignore-missing", "--reverse", "--topo-order", ...range, "--"]));
  return ids.map((id) => readCommit(top, id, () => ids));
}

/** The ids of the newest commits after `from`, up to `to`, that touch one of the files. Oldest first. */
export function listTouching(top: GitPlace, from: string, to: string, files: string[], limit: number): string[] {
  const options = ["--ignore-missing", "--full-history", "--reverse", `--max-count=${limit}`, to, `^${from}`];
  return linesOf(run(top, ["--literal-pathspecs", "rev-list", ...options, "--", ...files.slice(0, MAX_PATHS)]));
}

/** The files at or below the given paths. */
export function listFiles(top: GitPlace, commit: string, paths: string[]): Map<string, GitFile> {
  const listed = run(top, ["--literal-pathspecs", "ls-tree", "-rz", commit, "--", ...paths]);
  const rows = [...listed.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)/g)];
  return new Map(rows.map(([, mode = "", id = "", file = ""]) => [file, { mode, id }]));
}

/** Between two commits or trees, at or below the given paths. */
export function listDifferences(top: GitPlace, from: string, to: string, paths: string[] = []): Difference[] {
  if (from === to) return [];
  const listed = run(top, ["--literal-pathspecs", "diff-tree", "-r", "-z", "--no-renames", from, to, "--", ...paths]);
  const side = (mode = "", id = ""): GitFile | undefined => (Number(mode) === 0 ? undefined : { mode, id });
  return [...listed.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]*)/g)].map((row) => ({
    file: row[5] ?? "",
    before: side(row[1], row[3]),
    after: side(row[2], row[4]),
  }));
}

/** The user, as git would write them on a commit made now. */
export function identity(top: GitPlace): string {
  try {
    return run(top, ["var", "GIT_COMMITTER_IDENT"]);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UserError(
      "Team mode makes commits, and git does not know who you are. Set git config user.name and user.email.",
    );
  }
}

export const addressOf = (ident: string): string => /<(.*)>/.exec(ident)?.[1]?.toLowerCase() ?? "";

/** The id of the tree of `commit` with `files` changed. */
export function makeTree(top: GitPlace, commit: string, files: Map<string, Content>): string {
  if (files.size === 0) return readCommit(top, commit).tree;
  const edits = [...files].map(([file, content]) => {
    const name = `"${file.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
    if (content === null) return `D ${name}`;
    if (typeof content !== "string") return `M ${content.mode} ${content.id} ${name}`;
    return `M 100644 inline ${name}\ndata ${Buffer.byteLength(content)}\n${content}`;
  });
  // fast-import makes a tree only as part of a commit, which no ref keeps.
  const scratch = [`commit ${SCRATCH_REF}`, "mark :1", "committer <> 0 +0000", "data 0", `from ${commit}`];
  const dropped = [`reset ${SCRATCH_REF}`, `from ${"0".repeat(commit.length)}`];
  const script = [...scratch, ...edits, "", 'ls :1 ""', ...dropped, ""];
  return run(top, ["fast-import", "--quiet", "--force"], script).split(/\s/)[2] ?? "";
}

/** Returns the commit's id. No branch is moved. */
export function makeCommit(
  top: GitPlace,
  { tree, parents, message }: Pick<Commit, "tree" | "parents" | "message">,
): string {
  identity(top);
  return run(top, ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree], message);
}

/** With `from`, it fails unless the ref is still there. An empty `from` says that the ref is new. */
export function moveRef(top: GitPlace, ref: string, to: string, from?: string): void {
  run(top, ["update-ref", "-m", "cwm", ref, to, ...(from === undefined ? [] : [from])]);
}

export function isCheckedOut(top: GitPlace, ref: string): boolean {
  return linesOf(run(top, ["worktree", "list", "--porcelain"])).includes(`branch ${ref}`);
}

/** The branches with the newest commits, the remotes' among them. */
export function listRecentBranches(top: GitPlace, limit: number): { ref: string; commit: string }[] {
  const options = [`--count=${limit}`, "--sort=-committerdate", "--format=%(refname) %(objectname)"];
  const listed = ["refs/heads", "refs/remotes"].flatMap((refs) =>
    linesOf(run(top, ["for-each-ref", ...options, refs])),
  );
  return listed.map((line) => line.split(" ")).map(([ref = "", commit = ""]) => ({ ref, commit }));
}
