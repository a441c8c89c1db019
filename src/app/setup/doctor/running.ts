// Whether the hooks really run: when started as the client starts them, and in the sessions that it has held.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { FIRST_HOOKS } from "../../../agents/claude/host-hooks.ts";
import { DEFAULT_HOST } from "../../../agents/host.ts";
import { findProgram } from "../../../base/programs.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { localDate, localTime } from "../../../base/time.ts";
import { findPastSessions } from "../../../maintain/import/sessions.ts";
import { engineDir, launcherPath } from "../../../project/command.ts";
import type { Project } from "../../../project/project.ts";
import { readCursor } from "../../../project/state/cursors.ts";
import { listRecords, statePath } from "../../../project/state/store.ts";
import { findMissingFiles } from "../engine.ts";
import { type Check, fault, ok, warning } from "./check.ts";

const TIMEOUT_MS = 10_000;

export function checkEngine(project: Project): Check {
  const { scriptsDir, env } = project;
  const name = "engine";
  const [missing] = findMissingFiles(scriptsDir, env);
  if (missing) return fault(name, `${missing} is missing.`, "Run cwm init, or install.sh again.");
  const idle = [...FIRST_HOOKS, "hook"].map((hook) => launcherPath(env, hook)).find((file) => !findProgram(file, env));
  if (idle && process.platform !== "win32") return fault(name, `${idle} is not executable.`, "Run cwm init.");

  // Our own text of the command: the one in the settings may have been written by anyone.
  const command = DEFAULT_HOST.hooks[0]?.command ?? "";
  const { stdout, stderr, error } = spawnSync(findProgram("sh", env) ?? "/bin/sh", ["-c", command], {
    env: { ...env, CLAUDE_PROJECT_DIR: project.root, CWM_PROJECT_ROOT: project.root, CWM_DRY_START: "1" },
    input: "{}",
    encoding: "utf8",
    timeout: TIMEOUT_MS,
    windowsHide: true,
  });
  if (!stdout?.includes('"hookSpecificOutput"')) {
    const said = clip(oneLine(error?.message ?? stderr), 300) || "it printed nothing";
    return fault(name, `The SessionStart hook fails: ${said}`, "Run cwm init, or install.sh again.");
  }
  const bundleIn = (dir: string): Buffer => fs.readFileSync(path.join(dir, "cwm.cjs"));
  if (!bundleIn(scriptsDir).equals(bundleIn(engineDir()))) {
    return warning(name, "The hooks use another build of cwm than this one.", "Run init from the newer of the two.");
  }
  return ok(name, `The SessionStart hook runs from ${scriptsDir}`);
}

/** Sessions that began before the project was set up prove nothing. */
export function checkSessions(project: Project): Check {
  const since = fs.statSync(statePath(project, "format"), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  const last = findPastSessions(project, []).findLast(({ transcript }) => fs.statSync(transcript).birthtimeMs > since);
  if (!last) return ok("sessions", "None has begun here since cwm was set up");
  const at = `${localDate(new Date(last.lastAt))} ${localTime(new Date(last.lastAt))}`;
  const records = [...listRecords(project, "sessions"), ...listRecords(project, "jobs")];
  if (readCursor(project, last.id) || records.some((name) => name.includes(last.id))) {
    return ok("sessions", `The hooks ran in the last one (${at})`);
  }
  const cure = "Look for cwm under /hooks in Claude Code; a managed policy can block it. cwm import catches up.";
  return warning("sessions", `The last session here (${at}) ran without the hooks.`, cure);
}
