import type { Command } from "commander";
import { count } from "../base/text.ts";
import { listQueue } from "../learn/capture/queue.ts";
import { describeUncaptured } from "../learn/capture/uncaptured.ts";
import { reopenProject } from "../project/project.ts";
import { currentProject, define, type Json, whenIdle } from "./command.ts";
import { printResult, progress, warn } from "./output.ts";

export function addCaptureCommands(program: Command): void {
  define(program, "flush", "do the background worker's job now, for open sessions and parked work too", ["cwm flush"])
    .option("--held", "also capture the sessions that are held because an opt-out could not be read")
    .action(flush);

  program.command("worker <root> [state]", { hidden: true }).action(async (root: string, state?: string) => {
    const { CODE_CHECKS } = await import("../code/checks.ts");
    const { runWorker } = await import("../learn/worker.ts");
    await runWorker(reopenProject(root, state, process.env), { manual: false, code: CODE_CHECKS });
  });
}

async function flush(options: Json & { held?: boolean }): Promise<void> {
  const { requestCapture } = await import("../learn/capture/jobs.ts");
  const { CODE_CHECKS } = await import("../code/checks.ts");
  const { work } = await import("../learn/worker.ts");
  const { showWork } = await import("./reports.ts");
  const project = currentProject();
  const report = await whenIdle(project, () => {
    requestCapture(project, options);
    return work(project, { manual: true, code: CODE_CHECKS, onProgress: progress });
  });
  const { value, lines, failed } = showWork(project, report);
  const queued = listQueue(project).length;
  if (queued > 0) lines.push(`${count(queued, "excerpt")} still queued; cwm status says why.`);
  for (const sentence of describeUncaptured(project)) warn(sentence);
  printResult(options, { ...value, queued }, () => (lines.length > 0 ? lines : ["Nothing to flush."]));
  if (failed) process.exitCode = 1;
}
