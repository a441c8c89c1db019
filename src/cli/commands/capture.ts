import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { relativePath } from "../../base/files.ts";
import { count } from "../../base/text.ts";
import { DAY_MS } from "../../base/time.ts";
import { HOOK_EVENTS, runHook } from "../../hooks/hook.ts";
import type { Imported } from "../../import/import.ts";
import { openProject } from "../../project/project.ts";
import { locate } from "../../project/root.ts";
import { listQueue } from "../../state/queue.ts";
import { NOTE_KINDS, type Note } from "../../wiki/log.ts";
import { currentProject, define, type Json, textOf } from "../command.ts";
import { whenIdle } from "../locked.ts";
import { printResult, progress, warn } from "../output.ts";
import { loadFindStale } from "../stale.ts";

type ImportOptions = Json & { since?: number; dryRun?: boolean; again?: boolean };

export function addCaptureCommands(program: Command): void {
  define(program, "flush", "do the background worker's job now, parked work too", ["cwm flush"]).action(
    async (options: Json) => {
      const { work } = await import("../../worker/worker.ts");
      const { showWork } = await import("../reports.ts");
      const project = currentProject();
      const findStale = await loadFindStale();
      const report = await whenIdle(project, () => work(project, { manual: true, findStale, onProgress: progress }));
      const { value, lines, failed } = showWork(project, report);
      const queued = listQueue(project).length;
      const rest =
        queued > 0
          ? [`${count(queued, "excerpt")} still queued; cwm status says why.`]
          : lines.length > 0
            ? []
            : ["Nothing to flush."];
      printResult(options, { ...value, queued }, () => [...lines, ...rest]);
      if (failed) process.exitCode = 1;
    },
  );

  define(program, "import [transcripts...]", "turn past sessions into entries; by default this project's", [
    "cwm import --dry-run",
    "cwm import --since 2026-11-01",
    "cwm import ~/old-laptop/session.jsonl",
  ])
    .option("--since <date>", "only sessions active since a date (2026-11-01) or for so many days (14d)", parseSince)
    .option("--dry-run", "give sessions, size and model calls, and spend nothing")
    .option("--again", "also bring back entries that a checkout threw away")
    .action(runImport);

  define(program, "note <text...>", "add an entry by hand; - reads standard input", [
    'cwm note "Refunds never retry: the bank counts each try as a new refund."',
    "cwm note --kind gotcha - < lesson.txt",
  ])
    .addOption(new Option("--kind <kind>", "what sort of note it is").choices(NOTE_KINDS).default("fact"))
    .action(async (words: string[], options: Json & { kind: Note["kind"] }) => {
      const { addNote } = await import("../../flush/note.ts");
      const project = currentProject();
      const { id, file, hadPrivate } = await addNote(project, await textOf(words), options.kind, new Date());
      if (hadPrivate) warn("What followed <private>, up to </private> or the end, was left out.");
      const path = file ? relativePath(project.root, file) : null;
      printResult(options, { id, path }, () => [
        path ? `Added entry ${id} to ${path}` : `Entry ${id} already says that.`,
      ]);
    });

  program
    .command("hook")
    .description("run one of the hooks, with Claude Code's payload on standard input")
    .addArgument(new Argument("<event>").choices(HOOK_EVENTS))
    .addHelpText("after", "\nExamples:\n  echo '{}' | cwm hook session-start")
    .action((event: string) => runHook(event, process.env));

  program.command("worker <root>", { hidden: true }).action(async (root: string) => {
    const { runWorker } = await import("../../worker/worker.ts");
    await runWorker(openProject(locate(root, process.env), process.env), {
      manual: false,
      findStale: await loadFindStale(),
    });
  });
}

function parseSince(text: string): number {
  if (/^\d+d$/.test(text)) return Date.now() - Number.parseInt(text, 10) * DAY_MS;
  const [year = 0, month = 0, day = 0] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(text)?.slice(1).map(Number) ?? [];
  const date = new Date(year, month - 1, day);
  if (date.getMonth() === month - 1 && date.getDate() === day) return date.getTime();
  throw new InvalidArgumentError("Give a date with the year first, like 2026-11-01, or a number of days, like 14d.");
}

async function runImport(paths: string[], options: ImportOptions): Promise<void> {
  const { findPastSessions } = await import("../../import/sessions.ts");
  const { captureAll, findLost, restore } = await import("../../import/import.ts");
  const { work } = await import("../../worker/worker.ts");
  const { showWork } = await import("../reports.ts");
  const project = currentProject();
  const sessions = findPastSessions(project, paths).filter(({ lastAt }) => lastAt >= (options.since ?? 0));
  const lost = options.again ? findLost(project) : [];
  const entries = count(lost.length, "entry", "entries");
  const listed = lost.map(({ id, date, title }) => `  ${id} ${date} ${title}`);
  const capture = async (dryRun: boolean): Promise<Imported> => {
    const found = await captureAll(project, sessions, dryRun, progress);
    for (const file of found.unreadable) warn(`${file} has lines that are not JSON, which are passed over.`);
    return found;
  };

  if (options.dryRun) {
    const found = await capture(true);
    const calls = found.excerpts + listQueue(project).length;
    return printResult(options, { ...found, calls, restored: lost.length, dryRun: true }, () => [
      `${count(found.sessions, "session")} to import, with ${found.chars} characters of dialogue.`,
      `That takes ${count(calls, "model call")}, and at most ${calls * project.config.maxFlushTurns} if replies need repair.`,
      ...(options.again ? [`${entries} would be restored, with no model call.`, ...listed] : []),
    ]);
  }
  await whenIdle(project, async () => {
    restore(project, lost);
    const found = await capture(false);
    const report = await work(project, { manual: true, flushOnly: true, onProgress: progress });
    const { value, lines, failed } = showWork(project, report);
    const saved = report.flushed.filter(({ outcome }) => outcome === "SAVED").length;
    const queued = listQueue(project).length;
    printResult(options, { ...found, entries: saved, restored: lost.length, queued, ...value }, () => [
      ...lines,
      `Imported ${count(found.sessions, "new session")}, and wrote ${count(saved, "entry", "entries")}.`,
      ...(options.again ? [`Restored ${entries}.`, ...listed] : []),
      ...(lost.length > 0 ? ["Each is as first written. If you had deleted one on purpose, run cwm forget <id>."] : []),
      ...(queued > 0 ? [`${count(queued, "excerpt")} still queued; cwm status says why, and cwm flush goes on.`] : []),
      ...(saved > 0 ? ["Read them in the logs, then run cwm compile."] : []),
    ]);
    if (failed) process.exitCode = 1;
  });
}
