import fs from "node:fs";
import path from "node:path";
import { configDir, LOCAL_SETTINGS, readSettings, type Settings, SHARED_SETTINGS } from "../agents/claude/settings.ts";
import type { Host } from "../agents/host.ts";
import { DEFAULT_HOST, HOSTS } from "../agents/table.ts";
import { UserError } from "../base/errors.ts";
import { isFolder, isInside, readTextIfThere, realPath } from "../base/files.ts";
import { fieldsOf } from "../base/json.ts";
import { type Env, homeDir } from "../base/process.ts";
import { findCheckout, inMainWorktree, submodulesOf, superprojectOf } from "../git/checkout.ts";
import { engineDir } from "./command.ts";
import { findState } from "./identity.ts";
import { type Store, statesDirOf } from "./state.ts";

/** Where a project is. It needs no valid configuration, so a hook can record a job whatever else is wrong. */
export type Location = Store & {
  root: string;
  /** The root in the main worktree. All worktrees share its state. */
  mainRoot: string;
  scriptsDir: string;
  /** The shared file, then the local ones. A later one wins. */
  settings: [Settings, Settings, ...Settings[]];
};
type Settled = Pick<Location, "root" | "settings">;

/** The client keeps names that start with "claude-" for Anthropic's own plugins. */
export const PLUGIN = /"wiki-memory@[^"]*"\s*:\s*true/;

export function namesHooks(text: string): boolean {
  return text.includes("hooks/cwm-");
}

export function usesPlugin({ settings }: Settled): boolean {
  return settings.some(({ text }) => PLUGIN.test(text));
}

/** Whether the project's own settings, for any agent, name our hooks or plugin. */
export function isSetUp(location: Settled): boolean {
  if (location.settings.some(({ text }) => namesHooks(text)) || usesPlugin(location)) return true;
  return namesOtherHooks(location.root);
}

/** The agents whose settings in this project name our hooks. */
export function hostsInUse(root: string): Host[] {
  return HOSTS.filter(({ settingsFiles }) =>
    settingsFiles.some((name) => namesHooks(readTextIfThere(path.join(root, name)))),
  );
}

const namesOtherHooks = (root: string): boolean => hostsInUse(root).some((host) => host !== DEFAULT_HOST);

/** PowerShell runs an installed engine without the launcher, which would have named its folder. */
function defaultScriptsDir(env: Env): string {
  const isInstalled = fs.existsSync(path.join(engineDir(), "cwm.cmd"));
  return isInstalled ? engineDir() : path.join(configDir(env), "memory-scripts");
}

export function locate(root: string, env: Env): Location {
  const checkout = findCheckout(root);
  const mainRoot = inMainWorktree(root, checkout);
  const settings = readProjectSettings(root, mainRoot);
  const scriptsDir = path.resolve(ownValue("CWM_SCRIPTS_DIR", env, settings[0]) ?? defaultScriptsDir(env));
  return { root, mainRoot, scriptsDir, settings, ...findState(statesDirOf(scriptsDir), root, checkout) };
}

/** As in the client, a worktree's local settings count, and the main checkout's win over them. */
function readProjectSettings(root: string, mainRoot: string): Location["settings"] {
  const shared = readSettings(path.join(root, SHARED_SETTINGS));
  const main = readSettings(path.join(mainRoot, LOCAL_SETTINGS));
  const own = root === mainRoot ? undefined : readSettings(path.join(root, LOCAL_SETTINGS));
  return own?.text ? [shared, own, main] : [shared, main];
}

/** Finds the project that `start` belongs to. */
export function findLocation(start: string, env: Env): Location {
  const nearest = locate(findRoot(realPath(path.resolve(start)), env), env);
  const given = ownValue("CWM_PROJECT_ROOT", env, nearest.settings[0]);
  if (!given) return nearest;
  const root = realPath(path.resolve(start, given));
  if (isFolder(root)) return locate(root, env);
  throw new UserError(`CWM_PROJECT_ROOT is "${given}", which is not a folder. Correct it or unset it.`);
}

function findRoot(start: string, env: Env): string {
  if (holdsWiki(start)) return start;
  const checkout = findCheckout(start);
  const folders = foldersUp(start, checkout);
  // Outside git nothing bounds the search, and a `knowledge` folder further up may be anything.
  const mayHoldWiki = checkout ? folders : [start];
  return (
    folders.find((dir) => (mayHoldWiki.includes(dir) && holdsWiki(dir)) || isRootBySettings(dir, env)) ??
    // With no sign of a wiki in it, such a folder may be source code, so it counts only where nothing else does.
    mayHoldWiki.find((dir) => fs.existsSync(path.join(dir, "knowledge"))) ??
    start
  );
}

/** A folder and those above it, up to the top of its checkout; from a submodule, on through its superproject. */
export function foldersUp(start: string, checkout = findCheckout(start)): string[] {
  const parent = path.dirname(start);
  if (parent === start) return [start];
  if (start !== checkout?.top) return [start, ...foldersUp(parent, checkout)];
  const outer = superprojectOf(checkout);
  return outer ? [start, ...foldersUp(parent, outer)] : [start];
}

export function holdsWiki(dir: string): boolean {
  return ["index.md", "INDEX.md", "concepts"].some((name) => fs.existsSync(path.join(dir, "knowledge", name)));
}

export function isRootBySettings(dir: string, env: Env): boolean {
  const checkout = findCheckout(dir);
  if (!isSetUp({ root: dir, settings: readProjectSettings(dir, inMainWorktree(dir, checkout)) })) return false;
  // There they are the user's own settings, which hold for every project.
  if (path.join(dir, ".claude") === realPath(configDir(env)) || dir === realPath(homeDir(env))) return false;
  // `init` puts the hooks in each submodule too, as the client runs no others there.
  const isSubmodule = dir === checkout?.top && superprojectOf(checkout) !== undefined;
  return !isSubmodule || choosesWiki(dir);
}

function choosesWiki(dir: string): boolean {
  const settings = readProjectSettings(dir, dir);
  const namesFolder = settings.some((file) => settingsValue(file, "CWM_KNOWLEDGE_DIR"));
  return namesFolder || namesHooks(settings[0].text) || namesOtherHooks(dir);
}

/** The checked-out submodules, at any depth, that have no wiki of their own and so use this project's. */
export function submodulesUsing({ root }: Location, env: Env = {}): string[] {
  const below = (top: string): string[] =>
    submodulesOf(top)
      .filter((dir) => dir !== top && isInside(top, dir) && realPath(dir) === dir && findCheckout(dir)?.top === dir)
      .flatMap((dir) => [dir, ...below(dir)]);
  const top = findCheckout(root)?.top;
  return top ? below(top).filter((dir) => dir !== root && findRoot(dir, env) === root) : [];
}

export function settingsValue(settings: Settings, name: string): string | undefined {
  const value = fieldsOf(settings.values.env)[name];
  return value === undefined || value === null || value === "" ? undefined : String(value);
}

/**
 * A variable that the user set. The client copies the shared settings' `env` block into the environment of hooks
 * and commands, so a value equal to the one there is the repository's, and is not trusted.
 */
export function ownValue(name: string, env: Env, shared: Settings): string | undefined {
  return env[name] && env[name] !== settingsValue(shared, name) ? env[name] : undefined;
}
