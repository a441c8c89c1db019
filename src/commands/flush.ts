import { describeProblem } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { CODE_CHECKS } from "../code/checks.ts";
import { requestCapture } from "../learn/capture/jobs.ts";
import { listQueue } from "../learn/capture/queue.ts";
import { findUncaptured } from "../learn/problems.ts";
import { runWorker, work } from "../learn/worker.ts";
import { reopenProject } from "../open-project.ts";
import { type Call, currentProject, type Result, whenIdle } from "./command.ts";
import { showWork } from "./reports.ts";

export async function run(call: Call<{ held?: boolean }>): Promise<Result> {
  const project = currentProject(call);
  const report = await whenIdle(call, project, () => {
    requestCapture(project, call.flags);
    return work(project, { manual: true, code: CODE_CHECKS, onProgress: call.progress });
  });
  const { value, lines, failed } = showWork(project, report);
  const queued = listQueue(project).length;
  if (queued > 0) lines.push(`${count(queued, "excerpt")} still queued; cwm status says why.`);
  for (const problem of findUncaptured(project)) call.warn(describeProblem(problem));
  return { value: { ...value, queued }, lines: lines.some(Boolean) ? lines : ["Nothing to flush."], failed };
}

/** The background worker, which hooks start. */
export async function runInBackground({ args: [root = "", state], env }: Call): Promise<undefined> {
  await runWorker(reopenProject(root, state, env), { manual: false, code: CODE_CHECKS });
}
