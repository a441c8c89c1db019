// What counts as the code, and which names and paths the work tree holds.

import fs from "node:fs";
import path from "node:path";
import { withParents } from "../base/file-tree.ts";
import { isInside, readText } from "../base/files.ts";
import { findObjects } from "../git/history.ts";
import type { Project } from "../project/project.ts";
import { idOf, tailsOf } from "../text/citations.ts";
import { isMemory } from "../wiki/layout.ts";
import { definesFlag, isFlag, isValue, keyOfValue, partsInCode } from "./commands.ts";
import { findRepository, listWorkTree, type Repository } from "./repository.ts";

export const MAX_FILE_BYTES = 5_000_000;
const MAX_LINE_CHARS = 1000;
/** The extensions of prose and translations, of records and what else a tool generates, and of common binary files. */
export const NOT_CODE = [
  ...["md", "mdx", "markdown", "rst", "adoc", "po", "pot", "xlf", "xliff", "arb", "ftl", "strings", "xcstrings"],
  ...["lock", "sum", "map", "snap", "log", "jsonl", "csv", "patch"],
  ...["png", "jpg", "jpeg", "gif", "webp", "ico", "svg", "pdf", "mp4", "woff", "woff2", "ttf", "zip", "gz", "jar"],
];
const PROSE_OR_GENERATED = new RegExp(
  `\\.(?:${NOT_CODE.join("|")}|min\\.\\w+)$|[.-]lock\\.\\w+$|(?:^|/)node_modules/`,
  "i",
);
/** Prose and translations that are known by their name or their folder: `NEWS`, `locales/de.json`, `i18n/app_de.ts`. */
const PROSE_BY_PLACE = new RegExp(
  [
    "(?<!CMakeLists|requirements[^/]*|constraints)\\.txt$",
    "(?:^|/)(?:change.?log|changes|news|history|readme|release.?notes)(?:\\.(?:json|ya?ml|xml|html))?$",
    "(?:^|/)docs?/.*\\.html?$",
    "(?:^|/)(?:_?locales?|i18n|l10n|translations?|lang|messages)/.*\\.(?:json|ya?ml|toml|properties|xml)$",
    "(?:^|/)(?:locales?|i18n|l10n|translations?)/(?:.*[/_.])?(?!db|io|ui)[a-z]{2}(?:[-_][a-z]{2,4})?(?:/.*|\\.\\w+)$",
    "(?:^|/)(?:values-[\\w-]+/strings\\.xml|messages_\\w+\\.properties)$|\\.[a-z]{2}(?:-\\w+)?\\.resx$",
  ].join("|"),
  "i",
);
/** Such a file names things in order to ban or excuse them, and keeps the names long after they have gone. */
const LINT_CONFIG =
  /(?:^|\/)(?:\.?(?:golangci|\w+lint|biome|knip|rubocop|ruff|clippy|semgrep|detekt|checkstyle|phpstan|psalm|mypy|cspell|_?typos|staticcheck|revive)(?:rc|[._-](?:config|todo|baseline|suppressions))?(?:\.(?:ya?ml|jsonc?|toml|ini|xml|neon|conf))?|\.?\w+lint(?:rc|\.config)\.\w+|\.flake8|\.clang-tidy|\.semgrep\/.*|BannedSymbols\.txt)$/i;
const LINT_SECTION = /^\[+(?:tool\.|workspace\.)?(?:ruff|pylint|flake8|mypy|vulture|importlinter|codespell|lints)\b/;
const TEST =
  /(?:^|\/)(?:tests?|__tests__|spec|e2e|testdata)\/|[._-](?:test|spec)\.\w+$|(?:^|\/)test_[^/]*$|Tests?\.\w+$/;
// `#define`, `#[derive]`, `#private` and `*pointer` are code.
const COMMENT = /^[ \t]*(?:\/\/|\/\*|<!--|(?:\*|#+|--|;+)(?:\s|$)).*| (?:\/\/|#) .*/gm;
/** A comment of several lines, or a docstring. */
const LONG_COMMENT =
  /^[ \t]*\/\*[\s*][\s\S]{0,5000}?\*\/|(?:^|:\n)[ \t]*"""(?<=:\n.*|(?<![\s\S])""")[\s\S]{0,5000}?"""/gm;
const COMMIT = /^[0-9a-f]{7,64}$/;
const NAME = /[A-Za-z_$][\w$]*/g;
const QUOTED_PATH = /(?:["'`][^\s"'`./]*[./]|\/)[^\s"'`]*(?=["'`])/g;

export const TYPE_NAME = /^[A-Z][a-z]{2,}$/;
const DECLARATION =
  /^(?:[a-z]+(?:\(\w+\))? )*?(?:function\*?|class|interface|type|enum|struct|trait|const|let|var|def|fn|func(?: \([^)]*\))?) +([\w$]+)/;

export function isCodeFile(file: string): boolean {
  return !PROSE_OR_GENERATED.test(file) && !PROSE_BY_PLACE.test(file) && !LINT_CONFIG.test(file);
}

export const isTestFile = (file: string): boolean => TEST.test(file);

/** Without comments. A test may go on naming what has gone, so it counts only for what it declares. */
export function bareCode(file: string, lines: string[]): string {
  const code = isTestFile(file) ? declaredIn(lines) : withoutLintSections(file, lines);
  const text = code.filter((line) => line.length <= MAX_LINE_CHARS).join("\n");
  return text.includes("\0") ? "" : text.replace(LONG_COMMENT, "").replace(COMMENT, "");
}

/** Which of the `wanted` ids some lines of a file hold: as names, as paths in string literals, or for commands. */
export function findInCode(file: string, lines: string[], wanted: Set<string>): Set<string> {
  const text = bareCode(file, lines);
  const names = (text.match(NAME) ?? []).map((name) => (name[0] === "$" && !wanted.has(name) ? name.slice(1) : name));
  const paths = (text.match(QUOTED_PATH) ?? []).flatMap((literal) => tailsOf(literal.slice(1).replace(/\/$/, "")));
  return new Set([names, paths, partsInCode(file, text)].flatMap((ids) => ids.filter((id) => wanted.has(id))));
}

/** As `findInCode`. A flag or a plain word, such as `Scheduler`, is as likely another's, unless the lines define it. */
export function findOwn(file: string, lines: string[], wanted: Set<string>): string[] {
  return [...findInCode(file, lines, wanted)].filter((id) => {
    if (isFlag(id)) return lines.some((line) => definesFlag(line, id));
    return !TYPE_NAME.test(id) || declaredIn(lines).includes(id);
  });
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

/** An id as the wiki spells it. */
export function wordOf(id: string): string {
  return id.startsWith("/") ? id.slice(1) : id.replace(/^\w+ /, "").replace(/^(--.*)=/, "$1 ");
}

/** What a line of code that holds an id must have, however it spells the rest. */
export function coreOf(id: string): string {
  if (isFlag(id)) return id.slice(2);
  return isValue(id) ? keyOfValue(id) : wordOf(id);
}

/** The ids that name a file or folder. Outside the project only its whole path does: each package has an index.ts. */
export function idsOfPath(prefix: string, file: string): string[] {
  return file.startsWith(prefix) ? tailsOf(file) : tailsOf(file).slice(0, 1);
}

/**
 * `holders` has one file or folder for each id that the work tree holds, and `missing` the other ids. A value counts as
 * missing only while its flag or variable is there.
 */
export function findHolders(repository: Repository, ids: string[]) {
  const { root, project, prefix } = repository;
  const sought = new Set([...ids, ...ids.filter(isValue).map(keyOfValue)]);
  const holders = new Map<string, string>();
  const found = (held: Iterable<string>, place: string): void => {
    for (const id of held) if (sought.delete(id)) holders.set(id, place);
  };
  const files = listWorkTree(repository);
  for (const file of withParents(files)) found(idsOfPath(prefix, file), file);
  // A file that git has come to ignore has not gone.
  for (const id of sought) if (id.startsWith("/") && existsInProject(project.root, id)) sought.delete(id);
  for (const file of files.filter(isCodeFile)) {
    if (sought.size > 0) found(findInCode(file, readCode(`${root}/${file}`), sought), file);
  }
  const missing = ids.filter((id) => sought.has(id) && !(isValue(id) && sought.has(keyOfValue(id))));
  return { holders, missing: new Set(missing) };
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
  const repository = absent.size > 0 && findRepository(project);
  if (!repository) return absent;
  const files = listWorkTree(repository).filter((file) => !isMemory(project, path.join(repository.root, file)));
  const places = new Set([...withParents(files)].flatMap((file) => idsOfPath(repository.prefix, file)));
  const likeCommits = names.filter((name) => COMMIT.test(name));
  const commits = findObjects(repository, likeCommits);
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
