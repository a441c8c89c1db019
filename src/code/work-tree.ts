// What counts as the code, and which names and paths the work tree holds.

import fs from "node:fs";
import path from "node:path";
import { isInside, readText } from "../base/files.ts";
import { findObjects } from "../git/history.ts";
import type { Project } from "../project/project.ts";
import { type Citation, idOf, tailsOf } from "../text/citations.ts";
import { isMemory, listFiles, openRepository, type Repository } from "./repository.ts";

export const MAX_FILE_BYTES = 5_000_000;
const MAX_LINE_CHARS = 1000;
/** The extensions of prose, of records and what else a tool generates, and of common binary files. */
export const NOT_CODE = [
  ...["md", "mdx", "markdown", "rst", "adoc"],
  ...["lock", "sum", "map", "snap", "log", "jsonl", "csv", "patch"],
  ...["png", "jpg", "jpeg", "gif", "webp", "ico", "svg", "pdf", "mp4", "woff", "woff2", "ttf", "zip", "gz", "jar"],
];
const PROSE_OR_GENERATED = new RegExp(
  `\\.(?:${NOT_CODE.join("|")}|min\\.\\w+)$|[.-]lock\\.\\w+$|(?:^|/)node_modules/`,
  "i",
);
/** Such a file names things in order to ban or excuse them, and keeps the names long after they have gone. */
const LINT_CONFIG =
  /(?:^|\/)(?:\.?(?:golangci|\w+lint|biome|knip|rubocop|ruff|clippy|semgrep|detekt|checkstyle|phpstan|psalm|mypy|cspell|_?typos|staticcheck|revive)(?:rc|[._-](?:config|todo|baseline|suppressions))?(?:\.(?:ya?ml|jsonc?|toml|ini|xml|neon|conf))?|\.?\w+lint(?:rc|\.config)\.\w+|\.flake8|\.clang-tidy|\.semgrep\/.*|BannedSymbols\.txt)$/i;
const LINT_SECTION = /^\[+(?:tool\.|workspace\.)?(?:ruff|pylint|flake8|mypy|vulture|importlinter|codespell|lints)\b/;
const TEST =
  /(?:^|\/)(?:tests?|__tests__|spec|e2e|testdata)\/|[._-](?:test|spec)\.\w+$|(?:^|\/)test_[^/]*$|Tests?\.\w+$/;
// `#define`, `#[derive]`, `#private` and `*pointer` are code.
const COMMENT = /^\s*(?:\/\/|\/\*|<!--|(?:\*|#+|--|;+)(?:\s|$))/;
const COMMIT = /^[0-9a-f]{7,64}$/;
const NAME = /[A-Za-z_$][\w$]*/g;
const QUOTED_PATH = /(?:["'`][^\s"'`./]*[./]|\/)[^\s"'`]*(?=["'`])/g;

const DECLARATION =
  /^(?:[a-z]+(?:\(\w+\))? )*?(?:function\*?|class|interface|type|enum|struct|trait|const|let|var|def|fn|func(?: \([^)]*\))?) +([\w$]+)/;

export function isCodeFile(file: string): boolean {
  return !PROSE_OR_GENERATED.test(file) && !LINT_CONFIG.test(file);
}

export function isTestFile(file: string): boolean {
  return TEST.test(file);
}

/**
 * Which of the `wanted` ids some lines of a file hold, as names or as paths in string literals. A test may go on
 * naming what has gone, so it counts only for what it declares.
 */
export function findInCode(file: string, lines: string[], wanted: Set<string>): Set<string> {
  const code = isTestFile(file) ? declaredIn(lines) : withoutLintSections(file, lines);
  return findMentions(
    code.filter((line) => !COMMENT.test(line)),
    wanted,
  );
}

/** As `findInCode`, but a comment or a test will do. */
export function findMentions(lines: string[], wanted: Set<string>): Set<string> {
  const text = lines.filter((line) => line.length <= MAX_LINE_CHARS).join("\n");
  const found = new Set<string>();
  if (text.includes("\0")) return found;
  for (const name of text.match(NAME) ?? []) if (wanted.has(name)) found.add(name);
  for (const literal of text.match(QUOTED_PATH) ?? []) {
    for (const id of tailsOf(literal.slice(1).replace(/\/$/, ""))) if (wanted.has(id)) found.add(id);
  }
  return found;
}

function withoutLintSections(file: string, lines: string[]): string[] {
  if (!/\.(?:toml|cfg|ini)$/.test(file)) return lines;
  let inLintSection = false;
  return lines.filter((line) => {
    if (line.startsWith("[")) inLintSection = LINT_SECTION.test(line);
    return !inLintSection;
  });
}

/** The names that a file declares at its top level, in the languages that do so with a keyword. */
export function declaredIn(lines: string[]): string[] {
  return lines.flatMap((line) => DECLARATION.exec(line.slice(0, MAX_LINE_CHARS))?.[1] ?? []);
}

/** An id as the code and the wiki spell it. */
export const wordOf = (id: string): string => id.replace(/^\//, "");

/** The ids that name a file or folder. Outside the project only its whole path does: each package has an index.ts. */
export function idsOfPath(prefix: string, file: string): string[] {
  return file.startsWith(prefix) ? tailsOf(file) : tailsOf(file).slice(0, 1);
}

/** The files, and every folder above one. */
export function withFolders(files: string[]): Set<string> {
  const all = new Set(files);
  for (const file of all) if (file.includes("/")) all.add(file.slice(0, file.lastIndexOf("/")));
  return all;
}

/** The ids of the citations that the work tree does not hold. */
export function findMissing(repository: Repository, citations: Citation[]): Set<string> {
  const { root, project, prefix } = repository;
  const missing = new Set(citations.map(idOf));
  const files = listFiles(repository);
  for (const file of withFolders(files)) for (const id of idsOfPath(prefix, file)) missing.delete(id);
  // A file that git has come to ignore has not gone.
  for (const id of missing) if (id.startsWith("/") && existsInProject(project.root, id)) missing.delete(id);
  for (const file of files.filter(isCodeFile)) {
    if (missing.size === 0) break;
    for (const id of findInCode(file, readCode(`${root}/${file}`), missing)) missing.delete(id);
  }
  return missing;
}

function existsInProject(root: string, id: string): boolean {
  const file = path.join(root, id);
  return isInside(root, file) && fs.existsSync(file);
}

/** The lines of a plain file; none for a symlink, which may lead anywhere. */
export function readCode(file: string): string[] {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? readText(file).split("\n") : [];
}

/**
 * Those of `names` that are not a commit, a file or folder (whole, or its last segments), or a whole word or phrase in
 * a file that git does not ignore. The wiki and the logs do not count. With no repository to ask, all are absent.
 */
export function findAbsent(project: Project, names: string[]): Set<string> {
  const absent = new Set(names);
  const repository = absent.size > 0 ? openRepository(project) : undefined;
  if (!repository || !("head" in repository)) return absent;
  const files = listFiles(repository).filter((file) => !isMemory(repository, file));
  const places = new Set([...withFolders(files)].flatMap((file) => idsOfPath(repository.prefix, file)));
  const commits = findObjects(
    repository,
    names.filter((name) => COMMIT.test(name)),
  );
  for (const name of names) {
    const key = name.replace(/^(?:\.{0,2}\/)+|\/+$/g, "").normalize("NFC");
    if (commits.has(name) || places.has(idOf({ kind: "path", key }))) absent.delete(name);
  }
  for (const file of files) {
    if (absent.size === 0) break;
    const text = readCode(path.join(repository.root, file)).join("\n");
    for (const name of absent) if (holdsWord(text, name)) absent.delete(name);
  }
  return absent;
}

export function holdsWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0 && word !== ""; at = text.indexOf(word, at + 1)) {
    if (!/\w/.test((text[at - 1] ?? "") + (text[at + word.length] ?? ""))) return true;
  }
  return false;
}
