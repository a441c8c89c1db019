// The project's code as the model may see it: tracked files and what changed in them, redacted and cut into passages.

import path from "node:path";
import { structuredPatch } from "diff";
import { realPath } from "../../base/files.ts";
import { remembering } from "../../base/lists.ts";
import { clip, type LineRange, toLf } from "../../base/text.ts";
import type { Repository } from "../../code/repository.ts";
import { declaredIn, isCodeFile, readCode } from "../../code/work-tree.ts";
import { listDiffering, listTrackedDeep, readVersions } from "../../git/history.ts";
import { listMessages } from "../../git/log.ts";
import { redactAll } from "../../redact/redact.ts";
import { isSecretFile } from "../../redact/secret-files.ts";
import { isMemory } from "../../wiki/layout.ts";
import { withoutBoilerplate } from "../import/commits.ts";

/** `head` tells the model what it is. The range is within the file or its diff. It opens with what it `declares`. */
export type CodePassage = LineRange & { path: string; isDiff: boolean; head: string; text: string; declares?: string };
/** `from` and `to` are commits. With no `to`, it is the work tree. */
export type CodeReader = {
  files: string[];
  /** Not redacted, so only for searching. */
  textOf: (file: string) => string;
  passagesOf: (file: string) => Promise<CodePassage[]>;
  changesTo: (file: string, from: string, to?: string) => Promise<CodePassage[]>;
};
/** `text` has the lines that came or went, and `removed` those that went. Neither is redacted. */
type Edited = { path: string; text: string; removed: string; declared: Set<string> };
/** For `--since`: the changes from a commit to the work tree. `messages` are redacted. */
export type ChangeRange = { base: string; edited: Edited[]; messages: { path: string; text: string }[] };

const MAX_FILE_CHARS = 500_000;
const MAX_LINE_CHARS = 160;
const MAX_EDITED_LINES = 3000;
const PASSAGE_LINES = 14;
const DECLARATION_LINES = 26;
const COMMENT_LINES_ABOVE = 3;

export function createCodeReader(repository: Repository): CodeReader {
  // The wiki and the logs are no evidence for themselves.
  const isEvidence = (file: string): boolean => !isMemory(repository.project, path.join(repository.root, file));
  const textOf = (file: string, commit?: string): string => {
    if (isSecretFile(file) || !isEvidence(file)) return "";
    const [old = ""] = commit ? readVersions(repository, [`${commit}:${file}`]).values() : [];
    const text = commit ? toLf(old) : readToday(path.join(repository.root, file));
    return text.includes("\0") ? "" : text.slice(0, MAX_FILE_CHARS);
  };
  // Whole files are redacted, and only then compared or cut: the middle of a key has nothing to know it by.
  const redacted = async (file: string, commit?: string): Promise<string> =>
    (await redactAll([textOf(file, commit)])).join();
  const changesBetween = remembering(async (key) => {
    const [file = "", from, to] = key.split("\0");
    return cutDiff(file, await redacted(file, from), await redacted(file, to));
  });
  return {
    files: listTrackedDeep(repository).filter(isEvidence),
    textOf,
    passagesOf: remembering(async (file) => cutFile(file, (await redacted(file)).split("\n"))),
    changesTo: (file, from, to = "") => changesBetween([file, from, to].join("\0")),
  };
}

export async function readRange(repository: Repository, source: CodeReader, base: string): Promise<ChangeRange> {
  const files = listDiffering(repository, base).filter(isCodeFile);
  const versions = files.map((file) => `${base}:${file}`);
  const old = readVersions(repository, versions);
  const edited = files.map((file) => compare(file, toLf(old.get(`${base}:${file}`) ?? ""), source.textOf(file)));
  const commits = listMessages(repository, { tip: `${base}..HEAD` });
  const texts = await redactAll(commits.map(({ text }) => withoutBoilerplate(toLf(text))));
  // A squashed commit has many subjects.
  const messages = texts.flatMap((text) => text.split(/\n\n(?=\* )/)).map((text) => ({ path: "", text }));
  return { base, edited, messages };
}

function compare(path: string, before: string, after: string): Edited {
  const [old, now] = [new Set(before.split("\n")), new Set(after.split("\n"))];
  const removed = [...old].filter((line) => !now.has(line)).join("\n");
  const added = [...now].filter((line) => !old.has(line)).join("\n");
  return { path, text: `${removed}\n${added}`, removed, declared: new Set(declaredIn([...old, ...now])) };
}

/** A path through a symlink may lead anywhere. */
const readToday = (file: string): string => (realPath(file) === file ? readCode(file).join("\n") : "");

function cutFile(file: string, lines: string[]): CodePassage[] {
  const cut = (start: number, size: number, declares?: string): CodePassage => {
    const head = `File ${file}:${start + 1}`;
    return { path: file, isDiff: false, head, start, end: start + size, text: show(lines, start, size), declares };
  };
  const declarations = lines.flatMap((line, at) =>
    declaredIn([line]).map((name) => cut(Math.max(0, at - COMMENT_LINES_ABOVE), DECLARATION_LINES, name)),
  );
  return [...startsIn(lines).map((start) => cut(start, PASSAGE_LINES)), ...declarations].filter(({ text }) => text);
}

function cutDiff(file: string, before: string, after: string): CodePassage[] {
  const options = { context: 2, ignoreWhitespace: true, maxEditLength: MAX_EDITED_LINES };
  const hunks = structuredPatch(file, file, before, after, "", "", options)?.hunks ?? [];
  const head = `Diff of ${file}${after ? "" : ", which was deleted"}`;
  return hunks.flatMap(({ lines, oldStart, newStart }) =>
    startsIn(lines).map((at) => {
      const start = oldStart + newStart + at;
      const end = start + Math.min(PASSAGE_LINES, lines.length - at);
      return { path: file, isDiff: true, head, start, end, text: show(lines, at, PASSAGE_LINES) };
    }),
  );
}

/** Passages overlap by half, so that each place is in the middle of one. */
function startsIn(lines: string[]): number[] {
  const step = PASSAGE_LINES / 2;
  return [...lines.keys()].filter((at) => at % step === 0 && (at === 0 || at + step < lines.length));
}

function show(lines: string[], start: number, size: number): string {
  const shown = lines.slice(start, start + size).map((line) => clip(line, MAX_LINE_CHARS));
  return shown.join("\n").trimEnd();
}
