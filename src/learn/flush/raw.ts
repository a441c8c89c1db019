// With no model, an excerpt is also written to the day's raw log, where search finds it and git does not.

import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { readNoSymlink } from "../../base/files.ts";
import { appendLines, spliceLines, toLf } from "../../base/text.ts";
import { LOG_IGNORES } from "../../project/git-files.ts";
import { logsOfDays } from "../../project/logs.ts";
import { listLogs, treePath, type WikiFiles } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { MAX_PAGE_BYTES } from "../../wiki/layout.ts";
import { escapeMarks } from "../../wiki/notes.ts";
import type { Excerpt } from "../capture/queue.ts";

const endOf = (id: string): string => `<!-- cwm:raw-end ${id} -->`;
const isHeadOf = (id: string, line: string): boolean => line.startsWith("## ") && line.endsWith(` Raw excerpt ${id}`);

export function addRaw(wiki: Project, id: string, excerpt: Excerpt): Change[] {
  const logs = logsOfDays(listLogs(wiki, "raw"), [excerpt.date]);
  if (logs.some((log) => readNoSymlink(log)?.includes(endOf(id)))) return [];
  // A day's raw log goes on in another file well before it is too large for search to read.
  const withRoom = logs.find((log) => (wiki.files.info(treePath(wiki, log))?.size ?? 0) < MAX_PAGE_BYTES / 2);
  const file = withRoom ?? path.join(wiki.dailyDir, `${excerpt.date}${logs.length > 0 ? `-${id}` : ""}.raw.md`);
  const before = readNoSymlink(file);
  const quoted = excerpt.messages.map(({ role, text }) => `**${role}:** ${escapeMarks(text)}`.replace(/^/gm, "> "));
  const section = `\n## ${excerpt.time} Raw excerpt ${id}\n\n${quoted.join("\n\n")}\n\n${endOf(id)}`;
  const after = appendLines(before ?? `# ${excerpt.date}\n`, section.split("\n"));
  return [...wiki.store.ignore(wiki.dailyDir, LOG_IGNORES), { file, before, after }];
}

export function removeRaw(wiki: WikiFiles, id: string): Change[] {
  return listLogs(wiki, "raw").flatMap((file) => {
    const before = readNoSymlink(file) ?? "";
    const lines = toLf(before).split("\n");
    const start = lines.findIndex((line) => isHeadOf(id, line));
    const end = lines.indexOf(endOf(id));
    return start >= 0 && end > start ? [{ file, before, after: spliceLines(before, start, end + 1, []) }] : [];
  });
}
