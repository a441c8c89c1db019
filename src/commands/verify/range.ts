// For `--since`: what the changes from a commit to the work tree have to do with a line.

import { toLf } from "../../base/text.ts";
import type { Repository } from "../../code/repository.ts";
import { declaredIn, holdsWord, isCodeFile } from "../../code/work-tree.ts";
import { listDiffering, readVersions } from "../../git/history.ts";
import { listMessages } from "../../git/log.ts";
import { redactAll } from "../../redact/redact.ts";
import { namesIn } from "../../text/identifiers.ts";
import { withoutBoilerplate } from "../import/commits.ts";
import type { WikiLine } from "./lines.ts";
import type { Source } from "./source.ts";

/** `text` has the lines that came or went, and `removed` those that went. Neither is redacted. */
type Edited = { path: string; text: string; removed: string; declared: Set<string> };
/** `messages` are the paragraphs of the commits' messages, redacted. */
export type Range = { base: string; edited: Edited[]; messages: { path: string; text: string }[] };

export async function readRange(repository: Repository, source: Source, base: string): Promise<Range> {
  const files = listDiffering(repository, base).filter(isCodeFile);
  const old = readVersions(
    repository,
    files.map((file) => `${base}:${file}`),
  );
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

/** A plain word, such as `main`, comes and goes in much code. It counts only where a line that held it went. */
export function changesNames({ edited }: Range, { names, block }: WikiLine): boolean {
  const exact = namesIn(block.words).filter((name) => !name.includes("/"));
  return edited.some(
    ({ text, removed, declared }) =>
      exact.some((name) => declared.has(name) || holdsWord(text, name)) ||
      names.some((name) => declared.has(name) || holdsWord(removed, name)),
  );
}
