import fs from "node:fs";
import { DEFAULT_HOST } from "../../agents/table.ts";
import { explain } from "../../base/errors.ts";
import type { Env } from "../../base/process.ts";
import { clientVersion } from "../../model/payer.ts";
import { openProject } from "../../open-project.ts";
import { launcherPath } from "../../project/command.ts";
import { readIndex } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { type Location, usesPlugin } from "../../project/root.ts";
import { measureIndex } from "../../recall/start/preview.ts";
import { displayPath } from "../../wiki/layout.ts";
import { hostsInUse } from "../setup/hosts-in-use.ts";
import { type Check, fault, ok, warning, withCure } from "./check.ts";
import { checkClient } from "./client.ts";
import { checkCommands, checkHooks } from "./install-checks.ts";
import { checkEngine } from "./running.ts";
import { checkSessions } from "./sessions.ts";
import { checkSettings } from "./settings.ts";
import { checkState, checkWork } from "./work.ts";

/** Checks the install end to end. */
export async function doctor(location: Location, env: Env): Promise<Check[]> {
  const inUse = [...new Set([...(usesPlugin(location) ? [DEFAULT_HOST] : []), ...hostsInUse(location.root)])];
  const usesDefault = inUse.length === 0 || inUse.includes(DEFAULT_HOST);
  const checks = [checkNode(), ...(usesDefault ? checkSettings(location, env) : [])];
  let project: Project;
  try {
    project = openProject(location, env);
  } catch (error) {
    return [...checks, ...checkHooks(location, env, undefined), withCure(fault, "variables", explain(error))];
  }
  const needsEngine = !usesPlugin(project) || fs.existsSync(launcherPath(env, "session-start"));
  const steps: Record<string, Step> = {
    hooks: async () => checkHooks(location, env, usesDefault ? await clientVersion(project) : undefined),
    variables: () => checkVariables(project),
    ...(needsEngine && { engine: () => checkEngine(project), commands: () => checkCommands(location, env) }),
    sessions: () => checkSessions(project, inUse),
    client: () => checkClient(project),
    index: () => checkIndex(project),
    state: () => checkState(project),
    work: () => checkWork(project),
  };
  for (const [name, step] of Object.entries(steps)) checks.push(...(await runStep(name, step)));
  return checks;
}

type Step = () => Check | Check[] | Promise<Check[]>;

/** A check that throws is a fault, and stops no other. */
async function runStep(name: string, step: Step): Promise<Check[]> {
  try {
    return [await step()].flat();
  } catch (error) {
    return [withCure(fault, name, explain(error))];
  }
}

function checkVariables({ warnings }: Project): Check[] {
  const checks = warnings.map((message) => withCure(warning, "variables", message));
  return checks.length > 0 ? checks : [ok("variables", "Each CWM_ value is valid")];
}

function checkNode(): Check {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > 20 || (major === 20 && minor >= 12)) return ok("node", `${process.version} at ${process.execPath}`);
  return fault("node", `Node ${process.version} is too old.`, "Install Node 20.12 or later, then run cwm init.");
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
