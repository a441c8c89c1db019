import fs from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { realPath, relativePath } from "../../../base/files.ts";
import { count } from "../../../base/text.ts";
import { commandFor, shellQuote } from "../../../project/command.ts";
import { findModel } from "../../../project/model.ts";
import { openProject, type Project } from "../../../project/project.ts";
import { findLocation, type Location, locate } from "../../../project/root.ts";
import type { Installed } from "../../setup/init.ts";
import { define, type Json } from "../command.ts";
import { type Line, printResult, styled, warn } from "../output.ts";

/** A folder that is named is the root; otherwise it is found as for any command. */
function locationOf(dir: string | undefined): Location {
  if (dir === undefined) return findLocation(process.cwd(), process.env);
  if (!fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`${dir} is not a folder. Give the project's root.`);
  return locate(realPath(path.resolve(dir)), process.env);
}

export function addSetupCommands(program: Command): void {
  define(program, "init [dir]", "install or update cwm, and set a project up", [
    "cwm init",
    "cwm init ~/code/shop --local",
  ])
    .option("--local", "for you alone: leave the shared settings as they are")
    .action(async (dir: string | undefined, options: Json & { local?: boolean }) => {
      const { init } = await import("../../setup/init.ts");
      const { findPastSessions } = await import("../../../maintain/import/sessions.ts");
      const { readCursor } = await import("../../../project/state/cursors.ts");
      const project = openProject(locationOf(dir), process.env);
      for (const warning of project.warnings) warn(warning);
      const installed = init(project, options.local ?? false);
      const importable = findPastSessions(project, []).filter(({ id }) => !readCursor(project, id)).length;
      printResult(options, { root: project.root, ...installed, importable }, () =>
        describeInit(project, installed, importable),
      );
    });

  define(program, "uninstall [dir]", "take the hooks out of a project; the wiki, logs and state stay", [
    "cwm uninstall",
    "cwm uninstall --all",
  ])
    .option("--all", "also remove the engine, launchers and slash commands, which all your projects share")
    .action(async (dir: string | undefined, options: Json & { all?: boolean }) => {
      const { uninstall } = await import("../../setup/init.ts");
      const { removeEngine } = await import("../../setup/engine.ts");
      const { removeCommands } = await import("../../setup/commands.ts");
      const location = locationOf(dir);
      const restored = uninstall(location);
      const removed = options.all
        ? [...removeEngine(location.scriptsDir, process.env), ...removeCommands(process.env)]
        : [];
      printResult(options, { restored, removed }, () => [
        ...(restored.length > 0
          ? restored.map((file) => `Took the hooks out of ${file}`)
          : [`${location.root} has no cwm hooks.`]),
        ...removed.map((file) => `Removed ${file}`),
        `The wiki and the logs are kept, and so is the state in ${location.stateDir}`,
      ]);
    });
}

function describeInit(project: Project, installed: Installed, importable: number): Line[] {
  const shown = (file: string): string => relativePath(project.root, file);
  const model = findModel(project);
  const steps = [
    `Write what the code cannot tell in ${shown(project.knowledgeDir)}/index.md, and commit the new files.`,
    "Use Claude Code as usual. What a session learns is logged when it ends, and the next one is told.",
    importable > 0 &&
      `${count(importable, "past session")} could be imported. See the cost first: cwm import --dry-run`,
    installed.held > 0 &&
      `Older logs hold ${count(installed.held, "section")}, which wait for you: cwm compile works them in, and cwm compile --mark-done leaves them be.`,
    "absent" in model && `Until there is a model, sessions are kept raw. ${model.absent}`,
  ];
  return [
    [styled("bold", `cwm is set up in ${project.root}`)],
    installed.engine.length > 0
      ? `  installed the engine (${project.scriptsDir}), its launchers, and /learn, /remember, /compile and /flush-status`
      : "  the engine is up to date",
    ...installed.keptCommands.map(
      (file) => `  left your own ${file} as it is; to get ours, rename it and run init again`,
    ),
    ...(installed.project.length > 0
      ? installed.project.map((file) => `  wrote ${shown(file)}`)
      : ["  the project needed no change"]),
    ...(installed.choseLayout
      ? ["  set CWM_DAILY_LAYOUT=entry: this repository has a remote, and one file for each entry merges cleanly there"]
      : []),
    "",
    [styled("bold", "Next")],
    ...steps.filter(Boolean).map((step, index) => `  ${index + 1}. ${step}`),
    "",
    `To call cwm from a terminal, run ${commandFor(project)}, or add this to your shell's profile:`,
    `  export PATH=${shellQuote(project.scriptsDir)}:"$PATH"`,
  ];
}
