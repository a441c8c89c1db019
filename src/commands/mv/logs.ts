// The marks that keep an entry what it was, when upkeep changes its words or the lines compiled from it.

import type { Change } from "../../base/changes.ts";
import { spliceAll, toLf } from "../../base/text.ts";
import { type Logs, readDays } from "../../project/logs.ts";
import { editFile } from "../../project/pages.ts";
import { parseArticle } from "../../wiki/article.ts";
import { fingerprint } from "../../wiki/fingerprint.ts";
import { type Entry, parseLog } from "../../wiki/log.ts";
import { renderComment, renderWritten } from "../../wiki/log-comments.ts";
import { insertMarks } from "../../wiki/log-edit.ts";

/** `after` is the log with other targets in its links. Each entry that this rewords keeps its id and its marks. */
export function keepEntries(file: string, before: string, after: string): string {
  const old = new Map(parseLog(file, toLf(before)).map((entry) => [entry.start, entry]));
  const splices = parseLog(file, toLf(after)).flatMap((entry) => {
    const was = old.get(entry.start);
    if (!was || was.wording === entry.wording) return [];
    return insertMarks(was, [renderComment("relinked", { hash: was.hash, was: was.wording, text: entry.wording })]);
  });
  return spliceAll(after, splices);
}

/** The changes alter words within blocks. A block that compile wrote is still known as compiled afterwards. */
export function changesToKeepCompiled(project: Logs, changes: Change[]): Change[] {
  const reworded = changes.flatMap(({ before, after }) => {
    const { blocks } = parseArticle(after ?? "");
    return parseArticle(before ?? "").blocks.flatMap(({ words, sources }, index) => {
      const [was, print] = [fingerprint(words), fingerprint(blocks[index]?.words ?? "")];
      return was === print ? [] : sources.map(({ date }) => ({ date, was, print }));
    });
  });
  const marksFor = ({ written = [] }: Entry): string[] => {
    const now = written.flatMap(({ print, notes }) =>
      reworded.filter(({ was }) => was === print).map((block) => ({ print: block.print, notes })),
    );
    return now.length > 0 ? [renderComment("mended", { wrote: renderWritten(now) })] : [];
  };
  const days = reworded.map(({ date }) => date);
  const logs = new Set(readDays(project, days).flatMap((entry) => (marksFor(entry).length > 0 ? entry.file : [])));
  return [...logs].map((file) =>
    editFile(project, file, (log) => {
      const entries = parseLog(file, toLf(log ?? "")).filter((entry) => marksFor(entry).length > 0);
      const splices = entries.map((entry) => insertMarks(entry, marksFor(entry)));
      return log && spliceAll(log, splices);
    }),
  );
}
