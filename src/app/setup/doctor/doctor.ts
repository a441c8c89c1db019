import fs from "node:fs";
import { explain } from "../../../base/errors.ts";
import type { Env } from "../../../base/process.ts";
import { readStatus } from "../../../maintain/status.ts";
import { launcherPath } from "../../../project/command.ts";
import { findModel } from "../../../project/model.ts";
import { readIndex } from "../../../project/pages.ts";
import { openProject, type Project } from "../../../project/project.ts";
import { type Location, usesPlugin } from "../../../project/root.ts";
import { findBlockers } from "../../../project/state/blockers.ts";
import { ensureState } from "../../../project/state/store.ts";
import { measureIndex } from "../../../recall/start/start.ts";
import { displayPath } from "../../../wiki/layout.ts";
import { listCommands } from "../commands.ts";
import { type Check, fault, ok, warning } from "./check.ts";
import { checkClient } from "./client.ts";
import { checkEngine, checkSessions } from "./running.ts";
import { checkRegistered, checkSettings } from "./settings.ts";

/** Checks the install end to end. A check that throws is a fault, and stops no other. */
export async function doctor(location: Location, env: Env): Promise<Check[]> {
  const checks = [checkNode(), ...checkSettings(location, env), checkRegistered(location, env)];
  const run = async (name: string, check: () => Check | Check[] | Promise<Check[]>): Promise<void> => {
    try {
      checks.push(...[await check()].flat());
    } catch (error) {
      checks.push(withCure(fault, name, explain(error)));
    }
  };
  let opened: Project | undefined;
  await run("variables", () => {
    opened = openProject(location, env);
    const ignored = opened.warnings.map((message) => withCure(warning, "variables", message));
    return ignored.length > 0 ? ignored : ok("variables", "Each CWM_ value is valid");
  });
  const project = opened;
  if (!project) return checks;
  if (!usesPlugin(project) || fs.existsSync(launcherPath(env, "session-start"))) {
    await run("engine", () => checkEngine(project));
    await run("commands", () => checkCommands(env));
  }
  await run("sessions", () => checkSessions(project));
  await run("client", () => checkClient(project));
  await run("index", () => checkIndex(project));
  await run("work", () => checkWork(project));
  return checks;
}

/** Our messages end with their cure. */
function withCure(report: typeof fault, name: string, text: string): Check {
  const [, message = text, cure = "Mend that, then run cwm doctor again."] = /^(.*[.:]) (.+)$/s.exec(text) ?? [];
  return report(name, message, cure);
}

function checkNode(): Check {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > 20 || (major === 20 && minor >= 12)) return ok("node", `${process.version} at ${process.execPath}`);
  return fault("node", `Node ${process.version} is too old.`, "Install Node 20.12 or later, then run cwm init.");
}

function checkCommands(env: Env): Check[] {
  const checks = listCommands(env).flatMap(({ file, state }) => {
    if (state === "own") return warning("commands", `${file} is your own.`, "For ours, rename it and run cwm init.");
    return state === "missing" ? warning("commands", `${file} is missing.`, "Run cwm init.") : [];
  });
  return checks.length > 0 ? checks : [ok("commands", "/learn, /remember, /compile and /flush-status are installed")];
}

function checkIndex(project: Project): Check {
  const page = readIndex(project);
  if (page && "reason" in page) return withCure(fault, "index", `${page.file} is not read: ${page.reason}.`);
  const index = measureIndex(project);
  if (!index) return warning("index", `${project.knowledgeDir} has no index.md.`, "Write one, or run cwm init.");
  const size = `${displayPath(project, index.file)} has ${index.chars} characters of the ${index.limit} allowed`;
  if (index.chars <= index.limit) return ok("index", size);
  return warning("index", `${size}, so its end is cut off.`, "Move detail into articles.");
}

function checkWork(project: Project): Check[] {
  ensureState(project);
  for (const dir of [project.stateDir, project.knowledgeDir, project.dailyDir]) {
    if (fs.existsSync(dir)) fs.accessSync(dir, fs.constants.W_OK);
  }
  const now = new Date();
  const { queued, parked, workerRunning } = readStatus(project, now);
  const { messages, modelBlocked } = findBlockers(project, now.getTime());
  const model = findModel(project);
  const checks = messages
    .filter((message) => !("absent" in model && message.endsWith(model.absent)))
    .map((message) => withCure(parked > 0 && message.includes(" parked: ") ? fault : warning, "work", message));
  if (queued > 0 && !workerRunning && !modelBlocked && checks.length === 0) {
    checks.push(warning("work", "Sessions are queued, and no worker is running.", "Run cwm flush."));
  }
  return checks.length > 0 ? checks : [ok("work", "Nothing is stuck")];
}
