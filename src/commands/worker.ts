// The background worker, which hooks start.
import { CODE_CHECKS } from "../code/checks.ts";
import { runWorker } from "../learn/worker.ts";
import { reopenProject } from "../open-project.ts";
import type { Call } from "./command.ts";

export async function run({ args: [root = "", state], env }: Call): Promise<undefined> {
  await runWorker(reopenProject(root, state, env), { manual: false, code: CODE_CHECKS });
}
