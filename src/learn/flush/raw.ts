// With no model, an excerpt is also written to the day's raw log, where search finds it and git does not.
import path from "node:path";
import { readNoSymlink } from "../../base/files.ts";
import { spliceLines, toLf } from "../../base/text.ts";
import { LOG_IGNORES, withRules } from "../../project/git-files.ts";
import { listLogs } from "../../project/pages.ts";
import type { Change } from "../../project/state/journal.ts";
import type { Excerpt } from "../../project/state/queue.ts";
import type { Wiki } from "../../wiki/layout.ts";
import { escapeMarks } from "../../wiki/log-edit.ts";

const endOf = (id: string): string => `<!-- cwm:raw-end ${id} -->`;
const isHeadOf = (id: string, line: string): boolean => line.startsWith("## ") && line.endsWith(` Raw excerpt ${id}`);

export function addRaw(wiki: Wiki, id: string, excerpt: Excerpt): Change[] {
  const file = path.join(wiki.dailyDir, `${excerpt.date}.raw.md`);
  const before = readNoSymlink(file);
  if (before?.includes(endOf(id))) return [];
  const quoted = excerpt.messages.map(({ role, text }) => `**${role}:** ${escapeMarks(text)}`.replace(/^/gm, "> "));
  const section = `\n## ${excerpt.time} Raw excerpt ${id}\n\n${quoted.join("\n\n")}\n\n${endOf(id)}`;
  const after = spliceLines(before ?? `# ${excerpt.date}\n`, Infinity, Infinity, section.split("\n"));
  return [withRules(wiki.dailyDir, ".gitignore", LOG_IGNORES), { file, before, after }];
}

export function removeRaw(wiki: Wiki, id: string): Change[] {
  return listLogs(wiki, true).flatMap((file) => {
    const before = readNoSymlink(file) ?? "";
    const lines = toLf(before).split("\n");
    const start = lines.findIndex((line) => isHeadOf(id, line));
    const end = lines.indexOf(endOf(id));
    return start >= 0 && end > start ? [{ file, before, after: spliceLines(before, start, end + 1, []) }] : [];
  });
}
