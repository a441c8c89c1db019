import fs from "node:fs";
import path from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { HOSTS } from "../../agents/table.ts";
import { UserError } from "../../base/errors.ts";
import { realPath } from "../../base/files.ts";
import { openProject } from "../../project/project.ts";
import { findLocation, type Location, locate } from "../../project/root.ts";
import { define, type Json } from "../command.ts";
import { printResult, warn } from "../output.ts";
import { AGENTS_MD } from "./agents-md.ts";

/** A folder that is named is the root; otherwise it is found as for any command. */
function locationOf(dir: string | undefined): Location {
  if (dir === undefined) return findLocation(process.cwd(), process.env);
  if (!fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`${dir} is not a folder. Give the project's root.`);
  return locate(realPath(path.resolve(dir)), process.env);
}

type Flags = Json & { agent?: string[]; local?: boolean; team?: boolean; all?: boolean };

function agentOption(description: string): Option {
  const names = [...HOSTS.map(({ name }) => name), AGENTS_MD];
  return new Option("--agent <name>", `${description}: ${names.join(", ")}; may be repeated`).argParser(
    (given: string, earlier: string[] = []) => {
      const asked = given.toLowerCase().split(",");
      if (asked.every((name) => names.includes(name))) return [...earlier, ...asked];
      throw new InvalidArgumentError(`Give one of ${names.join(", ")}.`);
    },
  );
}

export function addSetupCommands(program: Command): void {
  define(program, "init [dir]", "install or update cwm, and set a project up", [
    "cwm init",
    "cwm init ~/code/shop --local",
    "cwm init --team --agent claude --agent codex",
  ])
    .addOption(agentOption("the agent to set up"))
    .option("--local", "for you alone: leave the shared settings as they are")
    .option("--team", "keep the wiki's changes on a branch of their own, to be shared in a pull request")
    .action(runInit);

  define(program, "uninstall [dir]", "take the hooks out of a project; the wiki, logs and state stay", [
    "cwm uninstall",
    "cwm uninstall --agent gemini",
    "cwm uninstall --all",
  ])
    .addOption(agentOption("only this agent's hooks").conflicts("all"))
    .option("--all", "also remove the engine, launchers and everyday commands, which all your projects share")
    .action(runUninstall);
}

async function runInit(dir: string | undefined, flags: Flags): Promise<void> {
  const { init } = await import("./init.ts");
  const { surveyProject } = await import("./survey.ts");
  const { describeInit } = await import("./setup-report.ts");
  const { agent: agents = [], local = false, team = false } = flags;
  const project = openProject(locationOf(dir), process.env);
  for (const warning of project.warnings) warn(warning);
  const installed = await init(project, { agents, local, team });
  // The settings have changed.
  const ready = openProject(locate(project.root, process.env), process.env);
  const report = { root: project.root, ...installed, ...(await surveyProject(ready, installed, project.journalDir)) };
  printResult(flags, report, () => describeInit(ready, report));
}

async function runUninstall(dir: string | undefined, flags: Flags): Promise<void> {
  const { uninstall } = await import("./uninstall.ts");
  const { removeEngine } = await import("./engine.ts");
  const { removeCommands } = await import("./commands.ts");
  const { env } = process;
  const location = locationOf(dir);
  const restored = uninstall(location, flags.agent ?? [], env);
  const removed = flags.all ? [...removeEngine(location.scriptsDir, env), ...removeCommands(HOSTS, env)] : [];
  printResult(flags, { restored, removed }, () => [
    ...(restored.length > 0
      ? restored.map((file) => `Took cwm out of ${file}`)
      : [`${location.root} has no cwm hooks.`]),
    ...removed.map((file) => `Removed ${file}`),
    `The wiki, the logs and any cwm/ branch are kept, and so is the state in ${location.stateDir}`,
  ]);
}
