import path from "node:path";
import type { Env } from "../base/process.ts";
import { rememberClient } from "../model/client.ts";
import { engineDir } from "../project/command.ts";
import { isLocked } from "../project/lock.ts";
import { ensureState, type Store } from "../project/state.ts";

/** Starts the detached worker, unless one runs: whoever holds the lock looks for jobs again after letting it go. */
export function startWorker(project: Store & { root: string }, env: Env): void {
  ensureState(project);
  rememberClient(project, ({ findRunning }) => findRunning?.(env));
  if (isLocked(project, "worker")) return;
  // Loaded here, because most session starts need no worker and cannot spare the milliseconds.
  const { spawn } = require("node:child_process") as typeof import("node:child_process");
  // Its folder is the state's, so that it never keeps a worktree from being removed.
  const options = { cwd: project.stateDir, env, detached: true, stdio: "ignore", windowsHide: true } as const;
  spawn(process.execPath, [path.join(engineDir(), "cwm.cjs"), "worker", project.root, project.stateDir], options)
    .on("error", () => {})
    .unref();
}
