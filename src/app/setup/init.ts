import { spawnSync } from "node:child_process";
import os from "node:os";
import path from "node:path";
import { LOCAL_SETTINGS, SHARED_SETTINGS } from "../../agents/claude/settings.ts";
import { DEFAULT_HOST } from "../../agents/host.ts";
import { makeFolder, relativePath } from "../../base/files.ts";
import { findProgram } from "../../base/programs.ts";
import { commandFor, installedCommand } from "../../project/command.ts";
import { git } from "../../project/git.ts";
import { withRules } from "../../project/git-files.ts";
import { readEntries } from "../../project/pages.ts";
import { lookupIn, type Project } from "../../project/project.ts";
import type { Location } from "../../project/root.ts";
import { type Change, transact } from "../../project/state/journal.ts";
import { holdForeign } from "../../project/state/ledger.ts";
import { installCommands } from "./commands.ts";
import { installEngine } from "./engine.ts";
import { changesToInstall, changesToUninstall, LAYOUT } from "./installs.ts";
import { scaffoldChanges } from "./scaffold.ts";
import { planSettings } from "./settings-plan.ts";

export type Installed = {
  /** Absolute paths of what changed: outside the project, and inside it. */
  engine: string[];
  project: string[];
  /** Slash commands of the user's own that have one of our names. */
  keptCommands: string[];
  /** The entry layout was chosen, because the repository has a remote. */
  choseLayout: boolean;
  /** Sections of older logs, which wait for an explicit compile. */
  held: number;
};

export function init(project: Project, local: boolean): Installed {
  const choseLayout = !lookupIn(project, project.env)(LAYOUT) && Boolean(git(project, ["remote"])?.trim());
  const env: Record<string, string> = choseLayout ? { [LAYOUT]: "entry" } : {};
  const wishes = { hosts: [DEFAULT_HOST], local, env, cwm: installedCommand(project), version: clientVersion(project) };
  const settingsChanges = (): Change[] =>
    planSettings(project.root, wishes).flatMap((planned) => changesToInstall(project, planned, planned.additions));
  // Anything that must be refused is refused before the first write.
  settingsChanges();
  scaffoldChanges(project);

  const engine = installEngine(project.scriptsDir, project.env);
  const commands = installCommands(commandFor(project), project.env);
  const written = transact(project, () => [
    ...scaffoldChanges(project),
    ...settingsChanges(),
    ...excludeLocalSettings(project),
  ]);
  for (const name of ["concepts", "connections"]) makeFolder(path.join(project.knowledgeDir, name));
  const held = holdForeign(project, readEntries(project).entries).length;
  return {
    engine: [...engine, ...commands.written],
    keptCommands: commands.kept,
    project: written.map(({ file }) => file).filter((file) => !file.startsWith(project.stateDir)),
    choseLayout,
    held,
  };
}

function clientVersion(project: Project): string | undefined {
  const program = findProgram(project.claudeBin, project.env);
  const options = { cwd: os.tmpdir(), env: project.env, encoding: "utf8", timeout: 20_000, input: "" } as const;
  return program && /\d+\.\d+\.\d+/.exec(spawnSync(program, ["--version"], options).stdout ?? "")?.[0];
}

function excludeLocalSettings(project: Project): Change[] {
  const exclude = git(project, ["rev-parse", "--git-path", "info/exclude"])?.trim();
  if (!exclude || git(project, ["check-ignore", "--no-index", LOCAL_SETTINGS]) !== undefined) return [];
  const rule = `**/${relativePath(".", LOCAL_SETTINGS)}`;
  return [withRules(path.dirname(path.resolve(project.root, exclude)), "exclude", [rule])];
}

/** Takes our hooks out of the project's settings, and returns the files that changed. All content stays. */
export function uninstall(location: Location): string[] {
  const files = [SHARED_SETTINGS, LOCAL_SETTINGS].map((name) => path.join(location.root, name));
  const written = transact(location, () => files.flatMap((file) => changesToUninstall(location, { file })));
  return written.map(({ file }) => file).filter((file) => files.includes(file));
}
