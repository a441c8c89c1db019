// Reading and making commits by git's plumbing, which touches no work tree, index or HEAD. Paths are from the top.

import { removeFile } from "../base/files.ts";
import { findCheckout, pathInGitFolder } from "./checkout.ts";
import { askOnce, explainFailure, type GitPlace, linesOf, readObjects, run, runForBytes, tryRun } from "./run.ts";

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
function readObject(top: GitPlace, id: string, others: () => string[] = () => []): Buffer {
  const wanted = objects.has(id) ? [] : [...new Set([id, ...others()])].filter((each) => !objects.has(each));
  for (const [index, bytes] of readObjects(top, wanted).entries()) objects.set(wanted[index] ?? "", bytes);
  return objects.get(id) ?? Buffer.alloc(0);
}

/** A file as a checkout would give it. `filtered` says that a filter has a part in that, as git-crypt's has. */
export function readFile(top: GitPlace, file: string, id: string, filtered: boolean, others: () => string[]): Buffer {
  if (!filtered) return readObject(top, id, others);
  const bytes = objects.get(`${id} ${file}`) ?? runForBytes(top, ["cat-file", "--filters", `--path=${file}`, id]);
  objects.set(`${id} ${file}`, bytes);
  return bytes;
}

/** The filter that the checkout's attributes name, for each of the files that has one. */
export function findFilters(top: GitPlace, files: string[]): Map<string, string> {
  return filtersIn(files.length > 0 ? askOnce(top, ["check-attr", "-z", "--stdin", "filter"], files.join("\0")) : "");
}

/** The same, by the attributes of a commit. */
export function findFiltersAt(top: GitPlace, commit: string, files: string[]): Map<string, string> {
  const checkout = findCheckout(top.root);
  if (!checkout || files.length === 0) return new Map();
  const index = pathInGitFolder(checkout, `cwm-index-${process.pid}`);
  const withIndex = { ...top, env: { ...top.env, GIT_INDEX_FILE: index } };
  try {
    run(withIndex, ["read-tree", commit]);
    return filtersIn(run(withIndex, ["check-attr", "--cached", "-z", "--stdin", "filter"], files.join("\0")));
  } finally {
    removeFile(index);
  }
}

function filtersIn(listed: string): Map<string, string> {
  const rows = [...listed.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)];
  const named = rows.filter(([, , name = ""]) => !["unspecified", "unset", "set"].includes(name));
  return new Map(named.map(([, file = "", name = ""]) => [file, name]));
}

/** The first of the files that git's rules ignore, whether or not it exists. */
export function findIgnored(top: GitPlace, files: string[]): string | undefined {
  const input = files.map((file) => `./${file}\0`).join("");
  return linesOf(tryRun(top, ["check-ignore", "--no-index", "-z", "--stdin"], input), "\0")[0]?.slice(2);
}

/** The first of the paths that a commit has as no folder, but as a submodule, a symlink or a file. */
export function findNonFolder(top: GitPlace, commit: string, folders: string[]): string | undefined {
  const listed = askOnce(top, ["--literal-pathspecs", "ls-tree", "-z", commit, "--", ...folders]);
  const others = [...listed.matchAll(/(?:^|\0)1\d+ \w+ \w+\t([^\0]*)/g)].map(([, name]) => name);
  return folders.find((folder) => others.includes(folder));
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
  const ids = linesOf(askOnce(top, ["rev-list", "--ignore-missing", "--reverse", "--topo-order", ...range, "--"]));
  return ids.map((id) => readCommit(top, id, () => ids));
}

/** The ids of the newest commits after `from`, up to `to`, that touch one of the files. Oldest first. */
export function listTouching(top: GitPlace, from: string, to: string, files: string[], limit: number): string[] {
  const options = ["--ignore-missing", "--full-history", "--reverse", `--max-count=${limit}`, to, `^${from}`];
  return linesOf(run(top, ["--literal-pathspecs", "rev-list", ...options, "--", ...files.slice(0, MAX_PATHS)]));
}

/** The files at or below the given paths. */
export function listFiles(top: GitPlace, commit: string, paths: string[]): Map<string, GitFile> {
  const listed = askOnce(top, ["--literal-pathspecs", "ls-tree", "-rz", commit, "--", ...paths]);
  const rows = [...listed.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)/g)];
  return new Map(rows.map(([, mode = "", id = "", file = ""]) => [file, { mode, id }]));
}

/** Between two commits or trees, at or below the given paths. */
export function listDifferences(top: GitPlace, from: string, to: string, paths: string[] = []): Difference[] {
  if (from === to) return [];
  const diff = ["--literal-pathspecs", "diff-tree", "-r", "-z", "--no-renames"];
  const listed = askOnce(top, [...diff, from, to, "--", ...paths]);
  const side = (mode = "", id = ""): GitFile | undefined => (Number(mode) === 0 ? undefined : { mode, id });
  return [...listed.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]*)/g)].map((row) => ({
    file: row[5] ?? "",
    before: side(row[1], row[3]),
    after: side(row[2], row[4]),
  }));
}

/** The user, as git would write them on a commit made now. */
export function identity(top: GitPlace): string {
  return explainFailure(
    () => "Team mode makes commits, and git does not know who you are. Set git config user.name and user.email.",
    () => askOnce(top, ["var", "GIT_COMMITTER_IDENT"]),
  );
}

export const addressOf = (ident: string): string => /<(.*)>/.exec(ident)?.[1]?.toLowerCase() ?? "";

/** The id of the tree of `commit` with `files` changed. A text passes its filter, as it would in `git add`. */
export function makeTree(top: GitPlace, commit: string, files: Map<string, Content>): string {
  if (files.size === 0) return readCommit(top, commit).tree;
  const filters = findFilters(top, [...files.keys()]);
  const edits = [...files].map(([file, content]) => {
    const name = `"${file.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
    if (content === null) return `D ${name}`;
    if (typeof content !== "string") return `M ${content.mode} ${content.id} ${name}`;
    if (!filters.has(file)) return `M 100644 inline ${name}\ndata ${Buffer.byteLength(content)}\n${content}`;
    return `M 100644 ${cleanFile(top, file, content, filters.get(file))} ${name}`;
  });
  // fast-import makes a tree only as part of a commit, which no ref keeps.
  const scratch = [`commit ${SCRATCH_REF}`, "mark :1", "committer <> 0 +0000", "data 0", `from ${commit}`];
  const dropped = [`reset ${SCRATCH_REF}`, `from ${"0".repeat(commit.length)}`];
  const script = [...scratch, ...edits, "", 'ls :1 ""', ...dropped, ""];
  return askOnce(top, ["fast-import", "--quiet", "--force"], `${script.join("\n")}\n`).split(/\s/)[2] ?? "";
}

/** The id of the filtered text. Unless a filter is `required`, git takes the plain text where it is missing or fails. */
function cleanFile(top: GitPlace, file: string, text: string, filter: string | undefined): string {
  return explainFailure(
    (said) => `${file} must pass git's filter "${filter}", which fails here (${said}). Set it up in this clone.`,
    () =>
      askOnce(top, ["-c", `filter.${filter}.required=true`, "hash-object", "-w", "--stdin", `--path=${file}`], text),
  );
}

/** Returns the commit's id. No branch is moved. */
export function makeCommit(
  top: GitPlace,
  { tree, parents, message, signed }: Pick<Commit, "tree" | "parents" | "message"> & { signed: boolean },
): string {
  identity(top);
  const options = [signed ? "--gpg-sign" : "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent])];
  return run(top, ["commit-tree", ...options, tree], message);
}

export function signsCommits(top: GitPlace): boolean {
  return tryRun(top, ["config", "--type=bool", "--get", "commit.gpgsign"]) === "true";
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
  const listBelow = (refs: string): string[] => linesOf(run(top, ["for-each-ref", ...options, refs]));
  const listed = ["refs/heads", "refs/remotes"].flatMap(listBelow);
  return listed.map((line) => line.split(" ")).map(([ref = "", commit = ""]) => ({ ref, commit }));
}
