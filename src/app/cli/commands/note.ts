import { type Command, Option } from "commander";
import { relativePath } from "../../../base/files.ts";
import { readTeamRecord } from "../../../project/team/record.ts";
import { NOTE_KINDS, type Note } from "../../../wiki/notes.ts";
import { currentProject, define, type Json, textOf } from "../command.ts";
import { printResult, warn } from "../output.ts";

export function addNoteCommand(program: Command): void {
  define(program, "note <text...>", "add an entry by hand; - reads standard input", [
    'cwm note "Refunds never retry: the bank counts each try as a new refund."',
    "cwm note --kind gotcha - < lesson.txt",
  ])
    .addOption(new Option("--kind <kind>", "what sort of note it is").choices(NOTE_KINDS).default("fact"))
    .action(async (words: string[], options: Json & { kind: Note["kind"] }) => {
      const { addNote } = await import("../../../maintain/note.ts");
      const project = currentProject();
      const { id, file, waits, hadPrivate } = await addNote(project, await textOf(words), options.kind, new Date());
      if (hadPrivate) warn("What followed <private>, up to </private> or the end, was left out.");
      const path = file ? relativePath(project.root, file) : null;
      const where = project.config.writeTo === "branch" ? ` on ${readTeamRecord(project)?.branch}` : "";
      const unwritten = waits ? `Entry ${id} is kept, and waits: ${waits}.` : `Entry ${id} already says that.`;
      printResult(options, { id, path }, () => [path ? `Added entry ${id} to ${path}${where}` : unwritten]);
    });
}
