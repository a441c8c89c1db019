// One reading of the files that git tracks, for all the lines of a run.

import path from "node:path";
import { realPath } from "../../base/files.ts";
import { isMemory, type Repository } from "../../code/repository.ts";
import { declaredIn, holdsWord, readCode } from "../../code/work-tree.ts";
import { listTrackedDeep } from "../../git/history.ts";
import { redactAll } from "../../redact/redact.ts";
import { citationsIn, idOf, tailsOf } from "../../text/citations.ts";
import type { WikiLine } from "./lines.ts";

export type Holder = { file: string; declares: boolean };
/** `holders` has the files that hold each string which some line names. `read` gives a file's lines, redacted. */
export type Survey = { files: string[]; holders: Map<string, Holder[]>; read: (file: string) => Promise<string[]> };

const MAX_FILE_CHARS = 500_000;
/** Such a file is all secrets, whether or not redaction would know them. */
const KEY_FILE = /(?:^|\/)(?:\.env(?:\..*)?|\.netrc|\.npmrc|\.pgpass|id_\w+|credentials)$|\.(?:env|pem|key|p12|pfx)$/i;

/** Whether the text of a file, now or in an old commit, may be sent to the model. */
export function mayBeShown(repository: Repository, file: string): boolean {
  return !KEY_FILE.test(file) && !isMemory(repository, file);
}

/** What to look for in the code: each span whole, and the names in it. */
export function stringsOf(names: string[]): string[] {
  return [...new Set(names.flatMap((name) => [name.replace(/\(.*/, ""), ...citationsIn(name).map(({ key }) => key)]))];
}

/** Reads each file that git tracks once. A path through a symlink may lead anywhere, and is left out. */
export function surveyCode(repository: Repository, lines: WikiLine[]): Survey {
  const { root } = repository;
  const files = listTrackedDeep(repository).filter((file) => !isMemory(repository, file));
  const textOf = (file: string): string => {
    const isReadable = mayBeShown(repository, file) && realPath(path.join(root, file)) === path.join(root, file);
    const text = isReadable ? readCode(path.join(root, file)).join("\n") : "";
    return text.includes("\0") ? "" : text;
  };
  const wanted = stringsOf(lines.flatMap(({ names }) => names));
  const holders = new Map(wanted.map((text): [string, Holder[]] => [text, []]));
  for (const file of files) {
    const text = textOf(file);
    const held = wanted.filter((each) => holdsWord(text, each));
    const declared = held.length > 0 ? declaredIn(text.split("\n")) : [];
    for (const each of held) holders.get(each)?.push({ file, declares: declared.includes(each) });
  }
  const redacted = new Map<string, string[]>();
  const read = async (file: string): Promise<string[]> => {
    // The whole file is redacted, as a passage could hold the middle of a key and nothing to know it by.
    const lines = redacted.get(file) ?? (await redactAll([textOf(file).slice(0, MAX_FILE_CHARS)])).join().split("\n");
    redacted.set(file, lines);
    return lines;
  };
  return { files, holders, read };
}

/** The tracked files that a span names by its last segments. */
export function filesNamed({ files }: Survey, span: string): string[] {
  const [id = ""] = citationsIn(span).map(idOf);
  return files.filter((file) => file.endsWith(id.slice(1)) && tailsOf(file).includes(id));
}
