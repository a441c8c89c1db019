// The text that a new session is given. The same files always give the same text.

import path from "node:path";
import { relativePath } from "../../base/files.ts";
import { clip, oneLine, takeFitting } from "../../base/text.ts";
import { readOpenDays } from "../../project/logs.ts";
import { listArticles, listLogs, readIndex } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import type { Entry } from "../../wiki/log.ts";
import { uncompiled } from "../../wiki/log.ts";
import { articleList, compact, wholeArticles } from "./articles.ts";
import { WORDING } from "./wording.ts";

/** The client's limit for one hook, in UTF-16 units. Above it the model gets only the first 2,000. */
export const MAX_CONTEXT_CHARS = 10_000;

/** `parts` names the pieces of `text`, frame aside; `trouble` is for the user. */
export type Injection = {
  text: string;
  parts: { name: "index" | "articles" | "notes"; text: string }[];
  trouble?: string;
};

const NOTES_SHARE_CHARS = 1500;
const MAX_NOTE_CHARS = 500;
/** Whatever the setting, this leaves room for the frame, the warning, the count of articles and how to search. */
const MAX_INDEX_CHARS = 9000;
const MIN_LIST_CHARS = 200;
const RECENT_LOGS = 20;

/** The entries of the newest logs that are not yet done with. A hook has no time for more; the worker reads them all. */
export function readRecentEntries(project: Project): Entry[] {
  return readOpenDays(project, listLogs(project).slice(-RECENT_LOGS)).entries;
}

/** `command` is how a shell runs cwm. With `withIndex` false, another hook prints the index. */
export function buildInjection(project: Project, recent: Entry[], command: string, withIndex = true): Injection {
  const wording = WORDING[project.config.language];
  const open = `<cwm-notes>\n${wording.intro}`;
  const close = "</cwm-notes>";
  const hint = wording.search(command);
  let room = MAX_CONTEXT_CHARS - open.length - close.length - 10;

  const index = withIndex ? indexPart(project) : { text: "" };
  room -= index.text.length;

  const noteLines = project.config.compilePending ? [] : recentNotes(recent);
  const notesWithin = (chars: number): string => {
    const lines = takeFitting(noteLines, chars - wording.notes.length);
    return lines.length > 0 ? [wording.notes, ...lines].join("\n") : "";
  };
  const left = room - notesWithin(Math.min(NOTES_SHARE_CHARS, room - hint.length - MIN_LIST_CHARS)).length;
  const paths = listArticles(project);
  const articles =
    wholeArticles(project, paths, left) ??
    `${articleList(project, paths, index.text, left - hint.length - 1, wording)}\n${hint}`.trim();

  const parts: Injection["parts"] = [
    { name: "index", text: index.text },
    { name: "articles", text: articles },
    { name: "notes", text: notesWithin(Math.min(2 * NOTES_SHARE_CHARS, room - articles.length)) },
  ];
  const filled = parts.filter(({ text }) => text !== "");
  const text = filled.length > 0 ? [open, ...filled.map((part) => part.text), close].join("\n\n") : "";
  return { text: clip(text, MAX_CONTEXT_CHARS), parts: filled, trouble: index.trouble };
}

const indexLimit = ({ config }: Project): number => Math.min(config.maxIndexChars, MAX_INDEX_CHARS);

/** The index's size as it is injected, and how many of its lines a session is shown. */
export function measureIndex(
  project: Project,
): { file: string; chars: number; limit: number; shownLines: number } | undefined {
  const page = readIndex(project);
  if (!page || "reason" in page) return undefined;
  const [text, limit] = [compact(page.text), indexLimit(project)];
  return { file: page.file, chars: text.length, limit, shownLines: takeFitting(text.split("\n"), limit).length };
}

function indexPart(project: Project): { text: string; trouble?: string } {
  const page = readIndex(project);
  if (!page) return { text: "" };
  const name = oneLine(relativePath(project.root, page.file));
  if ("reason" in page) return { text: "", trouble: `${name} is not loaded: ${page.reason}.` };
  const text = compact(page.text);
  const limit = indexLimit(project);
  const label = compact(`File: ${clip(path.posix.normalize(name), 100)}`);
  if (text.length <= limit) return { text: text.trim() && `${label}\n${text.trim()}` };
  const warning = WORDING[project.config.language].warning(label.slice("File: ".length), text.length, limit);
  const kept = takeFitting(text.split("\n"), limit).join("\n") || clip(text, limit);
  return { text: `${warning}\n${label}\n${kept}` };
}

function recentNotes(recent: Entry[]): string[] {
  const newest = uncompiled(recent).slice(-40).reverse();
  return newest.flatMap(({ date, notes }) =>
    notes.map(({ kind, status, text }) => {
      const label = status === "confirmed" ? kind : `${kind}, ${status}`;
      return `- ${date} (${label}) ${compact(clip(oneLine(text.slice(0, 2 * MAX_NOTE_CHARS)), MAX_NOTE_CHARS))}`;
    }),
  );
}
