import { UserError } from "../base/errors.ts";
import { perform } from "../history/perform.ts";
import { transact } from "../project/journal.ts";
import { readOpenDays } from "../project/logs.ts";
import { editFile } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { openTodos } from "../wiki/log.ts";
import { renderComment } from "../wiki/log-comments.ts";
import { addMark } from "../wiki/log-edit.ts";
import { type Call, currentProject, type Result } from "./command.ts";

export async function run(call: Call): Promise<Result> {
  const closed = closeTodo(currentProject(call), call.args[0] ?? "");
  return { value: closed, lines: [`Closed ${closed.id}: ${closed.text}`] };
}

/** `given` is `id#n`, or the id of an entry with one open todo. Returns the todo's text. */
function closeTodo(project: Project, given: string): { id: string; text: string } {
  const [id, number] = given.trim().toLowerCase().split("#");
  const { name, text } = transact(project, () => {
    const copies = readOpenDays(project).entries.filter((entry) => entry.id === id);
    const open = copies
      .slice(0, 1)
      .flatMap(openTodos)
      .filter((todo) => number === undefined || String(todo.number) === number);
    const [todo] = open;
    if (!id || !todo || open.length > 1) {
      throw new UserError(
        `"${given}" does not name one open todo. cwm log --todos lists them, each with an id such as a1b2c3d4#2.`,
      );
    }
    const logs = [...new Set(copies.map(({ file }) => file))];
    const changes = logs.map((file) =>
      editFile(
        project,
        file,
        (log) => log && addMark(file, log, id, renderComment("done", { note: String(todo.number) })),
      ),
    );
    return { changes: perform(project, { kind: "tidy", changes }), name: `${id}#${todo.number}`, text: todo.text };
  });
  return { id: name, text };
}
