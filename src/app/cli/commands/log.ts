import type { Command } from "commander";
import { clip, count, oneLine } from "../../../base/text.ts";
import { localDate } from "../../../base/time.ts";
import type { LoggedEntry, LoggedLine } from "../../../maintain/log.ts";
import { currentProject, define, type Json, writableProject } from "../command.ts";
import { type Line, printResult, styled } from "../output.ts";
import { parseSince } from "../since.ts";

/** Without `--since`, the terminal shows this many entries. */
const SHOWN_ENTRIES = 30;
const MAX_NOTE_CHARS = 600;

export function addLogCommands(program: Command): void {
  define(program, "log", "show what was learnt, newest first, and where each note went", [
    "cwm log",
    "cwm log --since 7d",
    "cwm log --todos",
  ])
    .option("--since <date>", "only since a date (2026-11-01) or for so many days (14d)", parseSince)
    .option("--todos", "only the open todos")
    .action(async (options: Json & { since?: number; todos?: boolean }) => {
      const { readLog } = await import("../../../maintain/log.ts");
      const since = options.since === undefined ? "" : localDate(new Date(options.since));
      const entries = readLog(currentProject(), since, options.todos ?? false);
      const shown = since || options.todos ? entries : entries.slice(0, SHOWN_ENTRIES);
      const older = entries.length - shown.length;
      const none = options.todos
        ? "No todo is open."
        : `Nothing was learnt ${since ? `since ${since}` : "yet"}. cwm status says what waits.`;
      const how = options.todos ? "Close one with cwm done <id>." : "Take a note back with cwm forget <id>.";
      printResult(options, { entries }, () => [
        ...shown.flatMap(showEntry),
        ...(older > 0 ? [`… and ${count(older, "older entry", "older entries")}, which --since shows.`] : []),
        entries.length > 0 ? how : none,
      ]);
    });

  define(program, "done <id>", "close a todo", ["cwm done a1b2c3d4#2"]).action(async (given: string, options: Json) => {
    const { closeTodo } = await import("../../../maintain/log.ts");
    const closed = closeTodo(await writableProject(), given);
    printResult(options, closed, () => [`Closed ${closed.id}: ${closed.text}`]);
  });
}

function showEntry({ date, title, by, branch, notes }: LoggedEntry): Line[] {
  const origin = [by, branch && `on ${branch}`].filter(Boolean).join(" ");
  return [
    [styled("bold", `${date} ${title}`.trim()), styled("dim", origin && `  ${origin}`)],
    ...notes.flatMap((note): Line[] => {
      const label = note.status === "confirmed" ? note.kind : `${note.kind}, ${note.status}`;
      return [
        [styled("cyan", `  ${note.id}`), ` (${label}) ${clip(oneLine(note.text), MAX_NOTE_CHARS)}`],
        [styled("dim", `      ${whereItWent(note)}`)],
      ];
    }),
    "",
  ];
}

function whereItWent({ state, articles }: LoggedLine): string {
  const places = {
    open: "open",
    done: "done",
    waiting: "waits for compile",
    drafted: "in a draft: run cwm review",
    skipped: "in the log only: compile skipped it",
    used: articles.length > 0 ? `in ${articles.join(", ")}` : "compiled, but no article cites it now",
  };
  return places[state];
}
