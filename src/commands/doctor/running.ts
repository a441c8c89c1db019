// Whether the hooks run when they are started as the client starts them.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { DEFAULT_HOST } from "../../agents/table.ts";
import { findProgram } from "../../base/process.ts";
import { clip, oneLine } from "../../base/text.ts";
import { engineDir } from "../../project/command.ts";
import type { Project } from "../../project/project.ts";
import { findEngineFault } from "../setup/engine.ts";
import { type Check, fault, ok, warning } from "./check.ts";

const TIMEOUT_MS = 10_000;

export function checkEngine(project: Project): Check {
  const { scriptsDir, env } = project;
  const name = "engine";
  const broken = findEngineFault(scriptsDir, env);
  if (broken) return fault(name, broken, "Run cwm init, or install.sh again.");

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
