// Guides, decision records and design documents, as candidates for import.

import path from "node:path";
import { recognise } from "../../agents/table.ts";
import { UserError, unless } from "../../base/errors.ts";
import { diskTree } from "../../base/file-tree.ts";
import { isFile, isFolder, isInside, realPath, relativePath } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { localDate, localTime } from "../../base/time.ts";
import { listUntracked } from "../../git/history.ts";
import { lastChanged } from "../../git/log.ts";
import { hasGit } from "../../git/run.ts";
import { listTracked, refusesToAdd } from "../../git/work-tree.ts";
import { listFilesBelow, readPage } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { wordingOf } from "../../wiki/fingerprint.ts";
import { isMemory } from "../../wiki/layout.ts";
import type { Call } from "../command.ts";
import { type Importable, withoutRead } from "./candidates.ts";
import { pickCommits } from "./commits.ts";

type Document = Omit<Importable, "date" | "time">;

const MAX_DOCUMENT_BYTES = 120_000;
const MAX_IN_A_FOLDER = 200;
const OUTSIDE = "it is outside the project, so no article could link to it. Copy it in";
const DOCUMENT = /\.(?:md|mdx|markdown|rst|adoc)$/i;

const refusal = (given: string, why: string): UserError => new UserError(`${given} cannot be imported: ${why}.`);
const filesIn = (project: Project, dir: string): string[] =>
  listFilesBelow({ ...project, root: dir, files: diskTree(dir) }, dir);

/** A document, or a folder of them. An agent keeps notes beside its transcripts, so a folder with one of those is not. */
export function holdsDocuments(project: Project, file: string): boolean {
  if (!isFolder(file)) return DOCUMENT.test(file);
  const files = filesIn(project, file);
  return files.some((each) => DOCUMENT.test(each)) && !files.some((each) => each.endsWith(".jsonl") && recognise(each));
}

/** Its id follows its words, so a document is read again only after a real edit. */
function readDocument(project: Project, cwd: string, given: string): Document {
  const file = realPath(path.resolve(cwd, given));
  const name = relativePath(project.root, file);
  if (!isFile(file)) throw refusal(given, "there is no such file");
  if (!isInside(project.root, file)) throw refusal(given, OUTSIDE);
  if (isMemory(project, file)) throw refusal(given, "it is part of the wiki or the logs already");
  if (/["<>]|\s\s|[^\S ]/.test(name)) throw refusal(given, "a log cannot record its name. Rename it");
  const page = readPage({ ...project, files: diskTree(project.root) }, project.root, name, MAX_DOCUMENT_BYTES);
  if ("reason" in page) throw refusal(given, page.reason);
  if (!page.text.trim()) throw refusal(given, "it is empty");
  const id = hash(`document ${wordingOf(page.text)}`, 8);
  return { id, meta: { session: "document", document: name }, role: "document", name, text: page.text, files: [] };
}

/** Those of `files` that can be imported. `onRefusal` hears of each other one. */
function readDocuments(project: Project, files: string[], onRefusal?: (why: string) => void): Document[] {
  return files.flatMap((file) => unlessRefused(() => [readDocument(project, project.root, file)], onRefusal));
}

function unlessRefused<T>(find: () => T[], onRefusal?: (why: string) => void): T[] {
  try {
    return find();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    onRefusal?.(error.message);
    return [];
  }
}

/** Oldest first. A document is dated by its last commit, so that an old one corrects no newer line. */
export function pickDocuments(project: Project, { args, cwd, warn }: Call): Importable[] {
  const read = args.flatMap((given) => {
    const file = realPath(path.resolve(cwd, given));
    if (isFolder(file)) return readDocuments(project, listFolder(project, file, given), warn);
    const document = readDocument(project, cwd, given);
    if (!refusesToAdd(project, document.name)) return document;
    throw new UserError(`git ignores ${given}, so what it says should not reach the team's wiki. Use cwm note.`);
  });
  const now = new Date();
  const documents = [...new Map(read.map((each) => [each.id, each])).values()].map((document) => {
    const stamp = lastChanged(project, document.name) ?? `${localDate(now)}T${localTime(now)}`;
    return { ...document, date: stamp.slice(0, 10), time: stamp.slice(11, 16) };
  });
  return documents.sort((a, b) => a.date.localeCompare(b.date));
}

/** From the root. It leaves out hidden files, those that git ignores, the wiki and the logs. */
function listFolder(project: Project, dir: string, given: string): string[] {
  if (!isInside(project.root, dir)) throw refusal(given, OUTSIDE);
  const known = hasGit(project) ? new Set([...listTracked(project), ...listUntracked(project)]) : undefined;
  const names = filesIn(project, dir)
    .filter((file) => DOCUMENT.test(file) && !isMemory(project, file))
    .map((file) => relativePath(project.root, file))
    .filter((name) => known?.has(name) ?? true);
  if (names.length === 0)
    throw refusal(given, "git ignores its documents, or they are part of the wiki or the logs already");
  if (names.length <= MAX_IN_A_FOLDER) return names.sort();
  throw refusal(
    given,
    `it has ${names.length} documents, and the limit is ${MAX_IN_A_FOLDER}. Name its subfolders in turn`,
  );
}

// What a project has to start from, for `init` to tell. It makes no model call.

const MAX_DOCUMENTS = 20;
/** The likeliest first. */
const DOCUMENT_PATHS = [
  /^(?:\.github\/|docs?\/)?(?:releas(?:e|ing)(?:.process)?|publishing|contributing|develop(?:ment|ing|ers?)|hacking|maintain\w+|testing|deploy\w*|runbook|troubleshooting|conventions)\.\w+$/i,
  /(?:^|[/_-])(?:adrs?|decisions?)[/_.-]/i,
  /(?:^|[/_-])(?:architecture|design|rfcs?|internals)[/_.-]/i,
];
const NOT_A_DOCUMENT =
  /template|(?:^|\/)(?:\.(?!github\/)|node_modules|vendor|third.party|test(?!ing\.)|fixtures|examples|skills\/)|(?:adrs?|decisions|rfcs)\/(?:readme|index)\./i;

/** What is not yet imported. `documents` are paths from the root. */
export function findImportable(project: Project): { commits: number; documents: string[] } {
  const tracked = listTracked(project, ["*.md", "*.rst", "*.adoc"]).filter((file) => !NOT_A_DOCUMENT.test(file));
  const likely = new Set(DOCUMENT_PATHS.flatMap((pattern) => tracked.filter((file) => pattern.test(file))));
  const documents = readDocuments(project, [...likely].slice(0, MAX_DOCUMENTS));
  const commits = unless(UserError, () => pickCommits(project, {}).picked) ?? [];
  const unread = withoutRead(project, [...commits, ...documents]);
  return {
    commits: unread.filter(({ role }) => role === "commit").length,
    documents: unread.flatMap(({ role, name }) => (role === "document" ? name : [])),
  };
}
