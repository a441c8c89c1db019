import { oneLine, spliceLines, toLf } from "../base/text.ts";
import { type Entry, entryKey, type Note, parseLog, type Result } from "./log.ts";

export type NewEntry = {
  id: string;
  date: string;
  time: string;
  title: string;
  /** Fields of the entry's first comment, in order. Empty ones are left out. */
  meta: Record<string, string | undefined>;
  notes: Note[];
};

/** Text from a model or a transcript, made unable to open a comment or an anchor, and so to forge a mark. */
export function escapeMarks(text: string): string {
  return text.replace(/<(?=!--\s*(?:cwm|curated)|a\s+id=)/gi, "&lt;").replace(/(`+)[^`]*?\1|<!--/g, (match) => {
    return match === "<!--" ? "&lt;!--" : match;
  });
}

function renderNote({ kind, status, byUser, text }: Note): string {
  const tags = [byUser && "user", status !== "confirmed" && status].filter(Boolean).join(", ");
  return `- **${kind[0]?.toUpperCase()}${kind.slice(1)}**${tags && ` (${tags})`}: ${escapeMarks(oneLine(text))}`;
}

function renderHead({ id, meta }: Pick<NewEntry, "id" | "meta">): string {
  const fields = Object.entries(meta).flatMap(([name, value]) => {
    const safe = oneLine(value ?? "").replace(/["<>]/g, "");
    return safe ? [name === "by" || safe.includes(" ") ? `${name}="${safe}"` : `${name}=${safe}`] : [];
  });
  return `<a id="${id}"></a><!-- cwm ${fields.join(" ")} -->`;
}

/** The log with one more entry; `log` is null for a new file. */
export function appendEntry(log: string | null, entry: NewEntry): string {
  const text = log?.trim() ? log : `# ${entry.date}\n`;
  return spliceLines(text, Infinity, Infinity, [
    ...(/\n[ \t]*\n$/.test(toLf(text.slice(-20))) ? [] : [""]),
    `## ${entry.time} ${escapeMarks(oneLine(entry.title))}`.trim(),
    renderHead(entry),
    "",
    ...entry.notes.map(renderNote),
    "",
    `<!-- cwm:end ${entry.id} -->`,
  ]);
}

/** The log with a mark on each entry whose key is in `results`. */
export function markEntries(file: string, log: string, results: Map<string, Result>): string {
  return parseLog(file, toLf(log)).reduceRight((text, entry) => {
    const result = results.get(entryKey(entry));
    if (!result || result === entry.result || entry.result === "forgotten") return text;
    const anchor = entry.anchored ? [] : [`<a id="${entry.id}"></a>`];
    const mark = `<!-- cwm:compiled hash=${entry.hash} result=${result} -->`;
    return spliceLines(text, entry.markLine, entry.markLine, [...anchor, mark]);
  }, log);
}

/** The log without an entry's title and notes. Its head stays, so that the same turns are never captured again. */
export function forgetEntry(file: string, log: string, id: string): string {
  const lines = toLf(log).split("\n");
  const blank = (text: string, entry: Entry): string => {
    const level = /^ *(#{1,3}) /.exec(lines[entry.start] ?? "")?.[1] ?? "##";
    const time = /^\d\d:\d\d /.exec(entry.title)?.[0] ?? "";
    return spliceLines(text, entry.start, entry.end, [
      `${level} ${time}Forgotten ${id}`,
      entry.meta ? renderHead({ id, meta: entry.meta }) : `<a id="${id}"></a>`,
      ...lines.slice(entry.start, entry.end).filter((line) => line.startsWith("<!-- cwm:compiled ")),
      "<!-- cwm:forgotten -->",
      "",
      `<!-- cwm:end ${id} -->`,
    ]);
  };
  return parseLog(file, toLf(log))
    .filter((entry) => entry.id === id)
    .reduceRight(blank, log);
}
