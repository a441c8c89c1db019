import fs from "node:fs";
import { DEFAULT_HOST } from "../../agents/table.ts";
import { explain, type Finding, fault, ok, warning } from "../../base/errors.ts";
import type { Env } from "../../base/process.ts";
import { count } from "../../base/text.ts";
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
import { checkCommands, checkEngine, checkHooks, checkSettings, hostsToCheck } from "./install-checks.ts";
import { checkSessions, checkState, checkWork } from "./work-checks.ts";

type Step = () => Finding | Finding[] | Promise<Finding | Finding[]>;

const COLOURS = { ok: "green", warning: "yellow", fault: "red" } as const;

export async function run(call: Call): Promise<Result> {
  call.progress("Checking the install");
  const checks: (Finding & { name: string })[] = [];
  for (const [name, step] of Object.entries(stepsFor(findLocation(call.cwd, call.env), call.env))) {
    checks.push(...(await runStep(step)).map((finding) => ({ name, ...finding })));
  }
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

/** By name, in their order. Most need a project that opens. */
function stepsFor(location: Location, env: Env): Record<string, Step> {
  const hosts = hostsToCheck(location);
  const usesDefault = hosts.includes(DEFAULT_HOST);
  const first = { node: checkNode, ...(usesDefault && { settings: () => checkSettings(location, env) }) };
  let project: Project;
  try {
    project = openProject(location, env);
  } catch (error) {
    return { ...first, hooks: () => checkHooks(location, env), variables: () => withCure(fault, explain(error)) };
  }
  const needsEngine = !usesPlugin(project) || fs.existsSync(launcherPath(env, "session-start"));
  let payer: Finding | undefined;
  return {
    ...first,
    hooks: async () =>
      checkHooks(location, env, usesDefault ? await clientVersion(project) : undefined, project.config.maxContextChars),
    variables: () => checkVariables(project),
    ...(needsEngine && { engine: () => checkEngine(project), commands: () => checkCommands(hosts, env) }),
    sessions: () => checkSessions(project, isSetUp(location) ? hosts : []),
    client: async () => {
      const report = await examineClient(project);
      payer = report.payer;
      return report.client;
    },
    credential: () => payer ?? [],
    index: () => checkIndex(project),
    state: () => checkState(project),
    work: () => checkWork(project),
  };
}

/** A step that throws is a fault, and stops no other. */
async function runStep(step: Step): Promise<Finding[]> {
  try {
    return [await step()].flat();
  } catch (error) {
    return [withCure(fault, explain(error))];
  }
}

/** Our messages end with their cure. */
function withCure(report: typeof fault, text: string): Finding {
  const [, message = text, cure = "Mend that, then run cwm doctor again."] = /^(.*[.:]) (.+)$/s.exec(text) ?? [];
  return report(message, cure);
}

function checkVariables({ warnings }: Project): Finding[] {
  return warnings.length > 0 ? warnings.map((text) => withCure(warning, text)) : [ok("Each CWM_ value is valid")];
}

function checkNode(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > 20 || (major === 20 && minor >= 12)) return ok(`${process.version} at ${process.execPath}`);
  return fault(`Node ${process.version} is too old.`, "Install Node 20.12 or later, then run cwm init.");
}

function checkIndex(project: Project): Finding {
  const page = readIndex(project);
  if (page && "reason" in page) return withCure(fault, `${page.file} is not read: ${page.reason}.`);
  const index = measureIndex(project);
  if (!index) return warning(`${project.knowledgeDir} has no index.md.`, "Write one, or run cwm init.");
  const size = `${displayPath(project, index.file)} has ${index.chars} characters of the ${index.limit} allowed`;
  return index.chars <= index.limit
    ? ok(size)
    : warning(`${size}, so its end is cut off.`, "Move detail into articles.");
}
