import path from "node:path";
import { count } from "../../base/text.ts";
import { CODE_CHECKS } from "../../code/checks.ts";
import { listQueue } from "../../learn/capture/queue.ts";
import { findLost, restore } from "../../learn/restore.ts";
import { work } from "../../learn/worker.ts";
import { type Call, currentProject, type Result, whenIdle } from "../command.ts";
import type { Line } from "../output.ts";
import { showWork } from "../reports.ts";
import type { Imported } from "./import.ts";
import { captureAll } from "./import.ts";
import { findPastSessions } from "./sessions.ts";

type Flags = { since?: number; dryRun?: boolean; again?: boolean };

export async function importSessions(call: Call<Flags>): Promise<Result> {
  const { flags } = call;
  const paths = call.args.map((given) => path.resolve(call.cwd, given));
  const project = currentProject(call);
  const sessions = findPastSessions(project, paths).filter(({ lastAt }) => lastAt >= (flags.since ?? 0));
  const lost = flags.again ? findLost(project) : [];
  const entries = count(lost.length, "entry", "entries");
  const listed = lost.map(({ id, date, title }) => `  ${id} ${date} ${title}`);
  const capture = async (dryRun: boolean): Promise<Imported> => {
    const found = await captureAll(project, sessions, dryRun, call.progress);
    for (const file of found.unreadable) call.warn(`${file} has lines that are not JSON, which are passed over.`);
    for (const { file, format } of found.unknown)
      call.warn(`${file} has ${format}: an unknown format, which is not imported.`);
    return found;
  };

  if (flags.dryRun) {
    const found = await capture(true);
    const calls = found.excerpts + listQueue(project).length;
    const lines: Line[] = [
      `${count(found.sessions, "session")} to import, with ${found.chars} characters of dialogue.`,
      ...describeEmpty(found),
      `That takes ${count(calls, "model call")}, and at most ${calls * project.config.maxFlushTurns} if replies need repair.`,
      ...(flags.again ? [`${entries} would be restored, with no model call.`, ...listed] : []),
    ];
    return { value: { ...found, calls, restored: lost.length, dryRun: true }, lines };
  }
  return whenIdle(call, project, async () => {
    restore(project, lost);
    const found = await capture(false);
    const report = await work(project, { manual: true, code: CODE_CHECKS, flushOnly: true, onProgress: call.progress });
    const shown = showWork(project, report);
    const saved = report.flushed.filter(({ outcome }) => outcome === "SAVED").length;
    const queued = listQueue(project).length;
    const lines: Line[] = [
      ...shown.lines,
      `Imported ${count(found.sessions, "new session")}, and wrote ${count(saved, "entry", "entries")}.`,
      ...describeEmpty(found),
      ...(flags.again ? [`Restored ${entries}.`, ...listed] : []),
      ...(lost.length > 0 ? ["Each is as first written. If you had deleted one on purpose, run cwm forget <id>."] : []),
      ...(queued > 0 ? [`${count(queued, "excerpt")} still queued; cwm status says why, and cwm flush goes on.`] : []),
      ...(saved > 0 ? ["Read them in the logs, then run cwm compile."] : []),
    ];
    return {
      value: { ...found, entries: saved, restored: lost.length, queued, ...shown.value },
      lines,
      failed: shown.failed,
    };
  });
}

function describeEmpty({ empty }: Imported): string[] {
  return empty > 0 ? [`${count(empty, "session")} had no dialogue, so there was nothing to capture.`] : [];
}
