import path from "node:path";
import { readNoSymlink } from "../../base/files.ts";
import { clip, oneLine } from "../../base/text.ts";
import { localDate, localTime } from "../../base/time.ts";
import { WIKI_IGNORES } from "../../project/git-files.ts";
import { transact } from "../../project/journal.ts";
import type { Project } from "../../project/project.ts";

export const ERRORS_LOG = "compile-errors.log";
const MAX_LINES = 1000;

export function logRefusal(project: Project, kind: "SECURITY" | "REFUSED", detail: string): void {
  const now = new Date();
  const file = path.join(project.knowledgeDir, ERRORS_LOG);
  transact(project, () => {
    const before = readNoSymlink(file);
    const kept = (before ?? "").split("\n").filter(Boolean).slice(-MAX_LINES);
    const after = `${[...kept, `${localDate(now)} ${localTime(now)} ${kind} ${clip(oneLine(detail), 1000)}`].join("\n")}\n`;
    return [...project.store.ignore(project.knowledgeDir, WIKI_IGNORES), { file, before, after }];
  });
}
