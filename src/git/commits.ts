// Reading and making commits by git's plumbing, which touches no work tree, index or HEAD. Paths are from the top.

import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { type GitPlace, gitLines, readObjects, requireGit } from "./run.ts";

/** `author` is git's own line: name, address and time. */
export type Commit = { id: string; parents: string[]; author: string; committer: string; message: string };
/** A file on one side of a commit. */
export type GitFile = { mode: string; id: string };
export type Difference = { file: string; before?: GitFile; after?: GitFile };
/** A new text, an object that exists, or null to remove the file. */
export type Content = string | GitFile | null;

const SCRATCH_REF = "refs/cwm/scratch";

/** An object never changes, so it is read once. */
const objects = new Map<string, Buffer>();

export const isRead = (id: string): boolean => objects.has(id);

export function resolveRef(top: GitPlace, ref: string): string | undefined {
  return gitLines(top, ["rev-parse", "--verify", "--quiet", `${ref}^{commit}`])[0];
}

export function readCached(top: GitPlace, ids: string[]): Buffer[] {
  const wanted = [...new Set(ids.filter((id) => !objects.has(id)))];
  for (const [index, bytes] of readObjects(top, wanted).entries()) objects.set(wanted[index] ?? "", bytes);
  return ids.map((id) => objects.get(id) ?? Buffer.alloc(0));
}

/** Those that `tip` has and none of `bases` has, oldest first. A base that git has since dropped is passed over. */
export function listCommitsBetween(top: GitPlace, bases: string[], tip: string): Commit[] {
  const range = [tip, ...bases.map((base) => `^${base}`)];
  const listed = requireGit(top, ["rev-list", "--ignore-missing", "--reverse", "--topo-order", ...range, "--"]);
  const ids = listed.split("\n").filter(Boolean);
  return readCached(top, ids).map((bytes, index) => {
    const text = bytes.toString();
    const head = text.slice(0, text.indexOf("\n\n"));
    const values = (name: string): string[] => head.match(new RegExp(`(?<=^${name} ).*`, "gm")) ?? [];
    const [[author = ""], [committer = ""]] = [values("author"), values("committer")];
    return { id: ids[index] ?? "", parents: values("parent"), author, committer, message: text.slice(head.length + 2) };
  });
}

/** The files at or below the given paths. */
export function listBlobs(top: GitPlace, commit: string, paths: string[]): Map<string, GitFile & { size: number }> {
  const listed = requireGit(top, ["--literal-pathspecs", "ls-tree", "-rlz", commit, "--", ...paths]);
  const rows = [...listed.matchAll(/(\d+) blob (\w+) +(\d+)\t([^\0]*)/g)];
  return new Map(rows.map(([, mode = "", id = "", size, file = ""]) => [file, { mode, id, size: Number(size) }]));
}

export function listDifferences(top: GitPlace, from: string, to: string): Difference[] {
  const listed = requireGit(top, ["diff-tree", "-r", "-z", "--no-renames", from, to]);
  const blob = (mode = "", id = ""): GitFile | undefined => (Number(mode) === 0 ? undefined : { mode, id });
  return [...listed.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]*)/g)].map((row) => ({
    file: row[5] ?? "",
    before: blob(row[1], row[3]),
    after: blob(row[2], row[4]),
  }));
}

/** The differences in Markdown files, as changes whose `file` is from the top. */
export function readChanges(top: GitPlace, differences: Difference[]): Change[] {
  const pages = differences.filter(({ file }) => /\.md$/i.test(file));
  readCached(
    top,
    pages.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()),
  );
  const textOf = (blob?: GitFile): string | null => (blob ? String(readCached(top, [blob.id])[0]) : null);
  return pages.map(({ file, before, after }) => ({ file, before: textOf(before), after: textOf(after) }));
}

/** The user, as git would write them on a commit made now. */
export function identity(top: GitPlace): string {
  const [line] = gitLines(top, ["var", "GIT_COMMITTER_IDENT"]);
  if (line) return line;
  throw new UserError(
    "Team mode makes commits, and git does not know who you are. Set git config user.name and user.email.",
  );
}

export const addressOf = (ident: string): string => /<(.*)>/.exec(ident)?.[1]?.toLowerCase() ?? "";

export type NewCommit = {
  parent: string;
  merges?: string;
  author?: string;
  message: string;
  files: Map<string, Content>;
};

/** Returns the commit's id. No branch is moved. Its tree is that of `parent`, with `files` changed. */
export function makeCommit(top: GitPlace, { parent, merges, author, message, files }: NewCommit): string {
  const me = identity(top);
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
  const edits = [...files].map(([file, content]) => {
    const name = `"${file.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
    if (content === null) return `D ${name}`;
    return typeof content === "string"
      ? `M 100644 inline ${name}\n${data(content)}`
      : `M ${content.mode} ${content.id} ${name}`;
  });
  const script = [
    ...[`commit ${SCRATCH_REF}`, "mark :1", `author ${author ?? me}`, `committer ${me}`, data(message)],
    ...[`from ${parent}`, ...(merges ? [`merge ${merges}`] : []), ...edits, ""],
    ...["get-mark :1", `reset ${SCRATCH_REF}`, `from ${"0".repeat(parent.length)}`, "", ""],
  ];
  return requireGit(top, ["fast-import", "--quiet", "--force"], script.join("\n"));
}
