// What the logs hold that no article does yet.

import { escapeTags } from "../../base/template.ts";
import { takeFitting } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import { isImported } from "../../wiki/log.ts";
import type { DatedNote, Overview } from "../lookup/overview.ts";
import { readUnmergedBranches } from "../merged-entries.ts";
import { type Section, type Setting, sizeOf } from "./parts.ts";

const TODO_SHARE = 0.4;

export function noteSections(project: Project, overview: Overview, room: number, setting: Setting): Section[] {
  const { wording, command } = setting;
  // Where compile makes drafts, a note reaches no session before it is reviewed.
  const isShown = (note: DatedNote): boolean =>
    note.result !== undefined || !(project.config.compilePending || isImported(note));
  const branchOf = readUnmergedBranches(project);
  const labelOf = (note: DatedNote): string => {
    const branch = note.kind === "rule" ? undefined : branchOf(note);
    return [note.kind, note.status !== "confirmed" && note.status, branch && `unmerged: ${escapeTags(branch)}`]
      .filter(Boolean)
      .join(", ");
  };
  const notes = overview.notes.filter(isShown).map((note) => `- ${note.date} (${labelOf(note)}) ${note.text}`);
  const todos = overview.todos
    .filter(isShown)
    .map((note) => `- ${note.date} (${labelOf(note)}) ${note.id}#${note.number}: ${note.text}`);
  const fitted = (head: string, lines: string[], chars: number): Section => ({
    name: "notes",
    head,
    text: takeFitting(lines, chars - head.length - 2).join("\n"),
  });
  const open = fitted(wording.todos(command), todos, notes.length > 0 ? room * TODO_SHARE : room);
  return [fitted(wording.notes, notes, open.text ? room - sizeOf(open) : room), open].filter(({ text }) => text);
}
