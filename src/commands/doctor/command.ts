import fs from "node:fs";
import { DEFAULT_HOST } from "../../agents/table.ts";
import { explain } from "../../base/errors.ts";
import type { Env } from "../../base/process.ts";
import { count } from "../../base/text.ts";
import { findModel } from "../../model/client.ts";
import { clientVersion, examineClient } from "../../model/payer.ts";
import { openProject } from "../../open-project.ts";
import { launcherPath } from "../../project/command.ts";
import { readIndex } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { findLocation, isSetUp, type Location, usesPlugin } from "../../project/root.ts";
import { measureIndex } from "../../recall/start/preview.ts";
import { displayPath } from "../../wiki/layout.ts";
import type { Call, Result } from "../command.ts";
import { type Line, styled } from "../output.ts";
import { type Check, fault, ok, warning, withCure } from "./check.ts";
import { checkCommands, checkEngine, checkHooks, checkSettings, hostsToCheck } from "./install-checks.ts";
import { checkSessions, checkState, checkWork } from "./work-checks.ts";

const COLOURS = { ok: "green", warning: "yellow", fault: "red" } as const;

export async function run(call: Call): Promise<Result> {
  call.progress("Checking the install");
  const checks = await doctor(findLocation(call.cwd, call.env), call.env);
  const amount = (wanted: string): number => checks.filter(({ status }) => status === wanted).length;
  const lines: Line[] = [
    ...checks.flatMap(({ name, status, message, cure }): Line[] => [
      [styled(COLOURS[status], status.padEnd(8)), styled("bold", name.padEnd(11)), message],
      ...(cure ? [`${" ".repeat(19)}${cure}`] : []),
    ]),
    `${count(amount("fault"), "fault")}, ${count(amount("warning"), "warning")}.`,
  ];
  return { value: { ok: amount("fault") === 0, checks }, lines, failed: amount("fault") > 0 };
}

/** Checks the install end to end. */
async function doctor(location: Location, env: Env): Promise<Check[]> {
  const usesDefault = hostsToCheck(location).includes(DEFAULT_HOST);
  const checks = [checkNode(), ...(usesDefault ? checkSettings(location, env) : [])];
  let project: Project;
  try {
    project = openProject(location, env);
  } catch (error) {
    return [...checks, ...checkHooks(location, env), withCure(fault, "variables", explain(error))];
  }
  const needsEngine = !usesPlugin(project) || fs.existsSync(launcherPath(env, "session-start"));
  const steps: Record<string, Step> = {
    hooks: async () =>
      checkHooks(location, env, usesDefault ? await clientVersion(project) : undefined, project.config.maxContextChars),
    variables: () => checkVariables(project),
    ...(needsEngine && { engine: () => checkEngine(project), commands: () => checkCommands(location, env) }),
    sessions: () => checkSessions(project, isSetUp(location) ? hostsToCheck(location) : []),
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

// Whether the client that calls the model runs, and who pays for its calls.

async function checkClient(project: Project): Promise<Check[]> {
  const model = findModel(project);
  if ("absent" in model) {
    const report = project.config.model === "none" ? warning : fault;
    return [report("client", "There is no model, so sessions are kept raw.", model.absent)];
  }
  const { title, variable, minVersion } = model.backend;
  const { version, payer } = await examineClient(project, model);
  if (!version)
    return [fault("client", `${model.program} does not run.`, `Reinstall ${title}, or correct ${variable}.`)];
  const found = `${title} ${version} at ${model.program}`;
  if (!payer) return [fault("client", `${found} is too old.`, `cwm needs ${minVersion} or later, so update it.`)];
  return [ok("client", found), { name: "credential", ...payer }];
}
