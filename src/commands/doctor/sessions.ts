// Whether the hooks fire in real sessions. Settings that look right may still be ignored, for reasons that we cannot see.
import fs from "node:fs";
import path from "node:path";
import type { Host } from "../../agents/host.ts";
import { localDate, localTime } from "../../base/time.ts";
import { hooksRanIn } from "../../learn/capture/session-records.ts";
import { launcherPath } from "../../project/command.ts";
import type { Project } from "../../project/project.ts";
import { findPastSessions } from "../import/sessions.ts";
import { type Check, ok, warning } from "./check.ts";

const NAME = "sessions";

export function checkSessions(project: Project, hosts: Host[]): Check[] {
  const sessions = findPastSessions(project, []);
  return hosts.map((host) => {
    const since = setUpAt(project, host);
    const last = sessions.findLast(({ agent, transcript }) => agent === host.name && bornAt(transcript) > since);
    if (!last) return ok(NAME, `No ${host.title} session has begun here since setup, so no hook has been seen to fire`);
    const at = `${localDate(new Date(last.lastAt))} ${localTime(new Date(last.lastAt))}`;
    if (hooksRanIn(project, last.id, bornAt(last.transcript)))
      return ok(NAME, `The hooks ran in the last one of ${host.title} (${at})`);
    const causes = host.trustStep ?? "One wrong value in a settings file, or a managed policy, can block them.";
    const cure = `Look for cwm under /hooks in ${host.title}. ${causes} cwm import catches up.`;
    return warning(NAME, `The last ${host.title} session here (${at}) ran without the hooks.`, cure);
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
