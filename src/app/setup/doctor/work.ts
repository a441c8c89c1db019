// Whether the state is private and writable, and whether any work in it is stuck.
import fs from "node:fs";
import path from "node:path";
import { isPassing } from "../../../agents/model-failure.ts";
import { listNames } from "../../../base/files.ts";
import { count } from "../../../base/text.ts";
import { readStatus } from "../../../maintain/status.ts";
import { findCheckout } from "../../../project/checkout.ts";
import { git } from "../../../project/git.ts";
import { findModel } from "../../../project/model.ts";
import type { Project } from "../../../project/project.ts";
import { findBlockers } from "../../../project/state/blockers.ts";
import { findFolder, readPlaces } from "../../../project/state/identity.ts";
import { listQueue } from "../../../project/state/queue.ts";
import { readRetryState } from "../../../project/state/retry.ts";
import { ensureState, privateRoot } from "../../../project/state/store.ts";
import { type Check, fault, ok, warning, withCure } from "./check.ts";

export function checkState(project: Project): Check {
  const name = "state";
  ensureState(project);
  for (const dir of [project.stateDir, project.knowledgeDir, project.dailyDir]) {
    if (fs.existsSync(dir)) fs.accessSync(dir, fs.constants.W_OK);
  }
  const states = privateRoot(project);
  if (findCheckout(states) && git({ root: states, env: project.env }, ["ls-files"])) {
    const message = `Git tracks files in ${states}, which holds excerpts of your conversations.`;
    return fault(name, message, "Run git rm -r --cached . there, and see whether they were ever pushed.");
  }
  const left = findLeftBehind(project);
  if (!left) return ok(name, `It is in ${project.stateDir}`);
  const waiting = count(listQueue({ stateDir: left }).length, "excerpt");
  const message = `An earlier folder at this path left ${waiting} in ${left}.`;
  const cure = `If it was moved, run cwm flush there. If this project replaces it, move the files in queue/ to ${path.join(project.stateDir, "queue")}.`;
  return warning(name, message, cure);
}

/** The state of a folder that stood here before this one, and that is nowhere in sight, if work waits in it. */
function findLeftBehind(project: Project): string | undefined {
  const states = privateRoot(project);
  return listNames(states)
    .map((name) => path.join(states, name))
    .find((stateDir) => {
      const places = stateDir === project.stateDir ? [] : readPlaces(stateDir);
      const wasHere = places.some(({ root }) => root === project.mainRoot);
      return wasHere && !places.some(findFolder) && listQueue({ stateDir }).length > 0;
    });
}

export function checkWork(project: Project): Check[] {
  const now = new Date();
  const { queued, parked, workerRunning } = readStatus(project, now);
  const { messages, modelBlocked } = findBlockers(project, now.getTime());
  const model = findModel(project);
  const cause = readRetryState(project).pause?.cause;
  const needsPerson = (message: string): boolean =>
    (parked > 0 && message.includes(" parked: ")) ||
    (cause !== undefined && message.includes(cause) && !isPassing(cause));
  const checks = messages
    .filter((message) => !("absent" in model && message.endsWith(model.absent)))
    .map((message) => withCure(needsPerson(message) ? fault : warning, "work", message));
  if (queued > 0 && !workerRunning && !modelBlocked && checks.length === 0) {
    checks.push(warning("work", "Sessions are queued, and no worker is running.", "Run cwm flush."));
  }
  return checks.length > 0 ? checks : [ok("work", "Nothing is stuck")];
}
