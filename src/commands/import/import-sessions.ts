import { count } from "../../base/text.ts";
import { listQueue } from "../../learn/capture/queue.ts";
import { currentProject, type Json, whenIdle } from "../command.ts";
import { printResult, progress, warn } from "../output.ts";
import type { Imported } from "./import.ts";

type ImportOptions = Json & { since?: number; dryRun?: boolean; again?: boolean };

export async function importSessions(paths: string[], options: ImportOptions): Promise<void> {
  const { findPastSessions } = await import("./sessions.ts");
  const { findLost, restore } = await import("../../learn/restore.ts");
  const { captureAll } = await import("./import.ts");
  const { CODE_CHECKS } = await import("../../code/checks.ts");
  const { work } = await import("../../learn/worker.ts");
  const { showWork } = await import("../reports.ts");
  const project = currentProject();
  const sessions = findPastSessions(project, paths).filter(({ lastAt }) => lastAt >= (options.since ?? 0));
  const lost = options.again ? findLost(project) : [];
  const entries = count(lost.length, "entry", "entries");
  const listed = lost.map(({ id, date, title }) => `  ${id} ${date} ${title}`);
  const capture = async (dryRun: boolean): Promise<Imported> => {
    const found = await captureAll(project, sessions, dryRun, progress);
    for (const file of found.unreadable) warn(`${file} has lines that are not JSON, which are passed over.`);
    for (const { file, format } of found.unknown)
      warn(`${file} has ${format}: an unknown format, which is not imported.`);
    return found;
  };

  if (options.dryRun) {
    const found = await capture(true);
    const calls = found.excerpts + listQueue(project).length;
    return printResult(options, { ...found, calls, restored: lost.length, dryRun: true }, () => [
      `${count(found.sessions, "session")} to import, with ${found.chars} characters of dialogue.`,
      ...describeEmpty(found),
      `That takes ${count(calls, "model call")}, and at most ${calls * project.config.maxFlushTurns} if replies need repair.`,
      ...(options.again ? [`${entries} would be restored, with no model call.`, ...listed] : []),
    ]);
  }
  await whenIdle(project, async () => {
    restore(project, lost);
    const found = await capture(false);
    const report = await work(project, { manual: true, code: CODE_CHECKS, flushOnly: true, onProgress: progress });
    const { value, lines, failed } = showWork(project, report);
    const saved = report.flushed.filter(({ outcome }) => outcome === "SAVED").length;
    const queued = listQueue(project).length;
    printResult(options, { ...found, entries: saved, restored: lost.length, queued, ...value }, () => [
      ...lines,
      `Imported ${count(found.sessions, "new session")}, and wrote ${count(saved, "entry", "entries")}.`,
      ...describeEmpty(found),
      ...(options.again ? [`Restored ${entries}.`, ...listed] : []),
      ...(lost.length > 0 ? ["Each is as first written. If you had deleted one on purpose, run cwm forget <id>."] : []),
      ...(queued > 0 ? [`${count(queued, "excerpt")} still queued; cwm status says why, and cwm flush goes on.`] : []),
      ...(saved > 0 ? ["Read them in the logs, then run cwm compile."] : []),
    ]);
    if (failed) process.exitCode = 1;
  });
}

function describeEmpty({ empty }: Imported): string[] {
  return empty > 0 ? [`${count(empty, "session")} had no dialogue, so there was nothing to capture.`] : [];
}
