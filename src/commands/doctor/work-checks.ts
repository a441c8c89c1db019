// Whether the state is private and writable, and whether any work in it is stuck.

import fs from "node:fs";
import path from "node:path";
import type { Host } from "../../agents/host.ts";
import { type Finding, fault, ok, warning } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import { localDate, localTime } from "../../base/time.ts";
import { resolveCommit } from "../../git/revisions.ts";
import { listTracked } from "../../git/work-tree.ts";
import { listTranscripts } from "../../learn/capture/past-sessions.ts";
import { listQueue, readExcerpt } from "../../learn/capture/queue.ts";
import { hooksRanIn } from "../../learn/capture/session-records.ts";
import { findProblems } from "../../learn/problems.ts";
import { launcherPath } from "../../project/command.ts";
import { findFolder, readPlaces } from "../../project/identity.ts";
import { otherStates } from "../../project/places.ts";
import type { Project } from "../../project/project.ts";
import { ensureState, privateRoot } from "../../project/state.ts";
import { readStatus } from "../status.ts";

export function checkState(project: Project): Finding {
  ensureState(project);
  for (const dir of [project.stateDir, project.knowledgeDir, project.dailyDir]) {
    if (fs.existsSync(dir)) fs.accessSync(dir, fs.constants.W_OK);
  }
  const states = privateRoot(project);
  if (listTracked({ root: states, env: project.env }).length > 0) {
    const message = `Git tracks files in ${states}, which holds excerpts of your conversations.`;
    return fault(message, "Run git rm -r --cached . there, and see whether they were ever pushed.");
  }
  const left = findLeftBehind(project);
  if (!left) return ok(`It is in ${project.stateDir}`);
  const waiting = count(listQueue({ stateDir: left }).length, "excerpt");
  const message = `An earlier folder of this project, or one at its path, left ${waiting} in ${left}.`;
  const cure = `If it was moved, run cwm flush there. If this project replaces it, move the files in queue/ to ${path.join(project.stateDir, "queue")}.`;
  return warning(message, cure);
}

/** A state with queued work, whose folder is nowhere in sight, and that stood at this path or knew this history. */
function findLeftBehind(project: Project): string | undefined {
  return otherStates(project).find((stateDir) => {
    const [key] = listQueue({ stateDir });
    const excerpt = key && readExcerpt({ stateDir }, key);
    if (!excerpt) return false;
    const places = readPlaces(stateDir);
    // The first release recorded no places.
    if (places.length > 0 ? places.some(findFolder) : fs.existsSync(excerpt.root)) return false;
    if (places.some(({ root }) => root === project.mainRoot)) return true;
    return excerpt.commit !== undefined && resolveCommit(project, excerpt.commit) !== undefined;
  });
}

export function checkWork(project: Project): Finding[] {
  const now = new Date();
  const problems = findProblems(project, now.getTime());
  const { queued, workerRunning } = readStatus(project, now);
  if (problems.length === 0 && queued > 0 && !workerRunning) {
    return [warning("Sessions are queued, and no worker is running.", "Run cwm flush.")];
  }
  const checks = problems
    // The check of the client tells of that.
    .filter(({ noCalls }) => noCalls !== "no-model")
    .map(({ message, cure, needsPerson }) => (needsPerson ? fault : warning)(message, cure));
  return checks.length > 0 ? checks : [ok("Nothing is stuck")];
}

// Whether the hooks fire in real sessions. Settings that look right may still be ignored, for reasons that we cannot see.

export function checkSessions(project: Project, hosts: Host[]): Finding[] {
  const sessions = listTranscripts(project, []);
  return hosts.map((host) => {
    const since = setUpAt(project, host);
    const last = sessions.findLast(({ agent, transcript }) => agent === host.name && bornAt(transcript) > since);
    if (!last) return ok(`No ${host.title} session has begun here since setup, so no hook has been seen to fire`);
    const at = `${localDate(new Date(last.lastAt))} ${localTime(new Date(last.lastAt))}`;
    if (hooksRanIn(project, last.id, bornAt(last.transcript)))
      return ok(`The hooks ran in the last one of ${host.title} (${at})`);
    const causes = host.trustStep ?? "One wrong value in a settings file, or a managed policy, can block them.";
    const cure = `Look for cwm under /hooks in ${host.title}. ${causes} cwm import catches up.`;
    return warning(`The last ${host.title} session here (${at}) ran without the hooks.`, cure);
  });
}

function bornAt(file: string): number {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats?.birthtimeMs || stats?.mtimeMs || 0;
}

/** Earlier sessions prove nothing. Both `init` and git write a settings file anew. */
function setUpAt({ root, env }: Project, host: Host): number {
  const born = host.settingsFiles.map((name) => bornAt(path.join(root, name))).filter(Boolean);
  return Math.max(Math.min(...born), bornAt(launcherPath(env, "session-start")));
}
