import fs from "node:fs";
import path from "node:path";
import { GREETING_DIR } from "../../agents/claude/host.ts";
import type { Host } from "../../agents/host.ts";
import { DEFAULT_HOST, HOSTS } from "../../agents/table.ts";
import { UserError } from "../../base/errors.ts";
import { realPath } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { openProject } from "../../open-project.ts";
import { transact } from "../../project/journal.ts";
import { findLocation, hostsInUse, type Location, locate, submodulesUsing } from "../../project/root.ts";
import type { Call, Result } from "../command.ts";
import type { Line } from "../output.ts";
import { AGENTS_MD, changeToBlock, hasBlock } from "./agents-md.ts";
import { removeEngine } from "./engine.ts";
import { removeCommands, removeEmptyFolders } from "./everyday-commands.ts";
import { changesToGreeting } from "./greeting.ts";
import { init } from "./init.ts";
import { describeInit, surveyProject } from "./init-report.ts";
import { changesToUninstall } from "./settings-files.ts";
import type { SettingsFile } from "./settings-text.ts";

/** A folder that is named is the root; otherwise it is found as for any command. */
function locationOf({ args: [dir], cwd, env }: Call): Location {
  if (dir === undefined) return findLocation(cwd, env);
  if (!fs.statSync(path.resolve(cwd, dir), { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`${dir} is not a folder. Give the project's root.`);
  return locate(realPath(path.resolve(cwd, dir)), env);
}

type Flags = { agent?: string[]; local?: boolean; team?: boolean; all?: boolean };

export async function runInit(call: Call<Flags>): Promise<Result> {
  const { agent: agents = [], local = false, team = false } = call.flags;
  const project = openProject(locationOf(call), call.env);
  for (const warning of project.warnings) call.warn(warning);
  const installed = await init(project, { agents, local, team });
  // The settings have changed.
  const ready = openProject(locate(project.root, call.env), call.env);
  const report = { root: project.root, ...installed, ...(await surveyProject(ready, installed, project.journalDir)) };
  return { value: report, lines: describeInit(ready, report, call.cwd) };
}

export function runUninstall(call: Call<Flags>): Result {
  const { env, flags } = call;
  const location = locationOf(call);
  const restored = uninstall(location, flags.agent ?? [], env);
  const removed = flags.all ? [...removeEngine(location.scriptsDir, env), ...removeCommands(HOSTS, env)] : [];
  const lines: Line[] = [
    ...(restored.length > 0
      ? restored.map((file) => `Took cwm out of ${file}`)
      : [`${location.root} has no cwm hooks.`]),
    ...removed.map((file) => `Removed ${file}`),
    `The wiki, the logs and any cwm/ branch are kept, and so is the state in ${location.stateDir}`,
  ];
  return { value: { restored, removed }, lines };
}

/** Takes cwm out of these agents' files, or with none out of all, and returns the files that changed. Content stays. */
function uninstall(location: Location, agents: string[], env: Env): string[] {
  const { root, stateDir } = location;
  const isMeant = (name: string): boolean => agents.length === 0 || agents.includes(name);
  // The variables are every agent's, so they go with the last.
  const keepVariables = hostsInUse(root).some(({ name }) => !isMeant(name));
  const submodules = submodulesUsing(location, env);
  const targets = HOSTS.filter(({ name }) => isMeant(name) || !keepVariables).flatMap((host) =>
    filesOf(host, root, submodules),
  );
  const written = transact(location, () => [
    ...targets.flatMap((target) => changesToUninstall(location, target, keepVariables)),
    ...(isMeant(DEFAULT_HOST.name) || !keepVariables ? changesToGreeting(root, false) : []),
    ...(isMeant(AGENTS_MD) && hasBlock(root) ? [changeToBlock(root, undefined)] : []),
  ]);
  const files = written.map(({ file }) => file).filter((file) => !file.startsWith(stateDir));
  const inFolders = files.filter((file) => path.dirname(file) !== root);
  // The greeting's folder is in one that init may have made too.
  removeEmptyFolders([...inFolders, ...(files.length > 0 ? [path.join(root, GREETING_DIR)] : [])]);
  return files;
}

function filesOf({ settingsFiles, localFile, comments }: Host, root: string, submodules: string[]): SettingsFile[] {
  const below = localFile ? submodules.map((dir) => path.join(dir, localFile)) : [];
  return [...settingsFiles.map((name) => path.join(root, name)), ...below].map((file) => ({ file, comments }));
}
