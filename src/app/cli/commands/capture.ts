import type { Command } from "commander";
import { count } from "../../../base/text.ts";
import { openProject } from "../../../project/project.ts";
import { locate } from "../../../project/root.ts";
import { listQueue } from "../../../project/state/queue.ts";
import { currentProject, define, type Json } from "../command.ts";
import { whenIdle } from "../locked.ts";
import { printResult, progress } from "../output.ts";

export function addCaptureCommands(program: Command): void {
  define(program, "flush", "do the background worker's job now, parked work too", ["cwm flush"]).action(
    async (options: Json) => {
      const { work } = await import("../../../learn/worker.ts");
      const { showWork } = await import("../reports.ts");
      const project = currentProject();
      const report = await whenIdle(project, () => work(project, { manual: true, onProgress: progress }));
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

  program.command("worker <root>", { hidden: true }).action(async (root: string) => {
    const { runWorker } = await import("../../../learn/worker.ts");
    await runWorker(openProject(locate(root, process.env), process.env), {
      manual: false,
    });
  });
}
