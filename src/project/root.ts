import fs from "node:fs";
import path from "node:path";
import { configDir } from "../agents/claude/folders.ts";
import { LOCAL_SETTINGS, readSettings, type Settings, SHARED_SETTINGS } from "../agents/claude/settings.ts";
import { UserError } from "../base/errors.ts";
import { fieldsOf } from "../base/fields.ts";
import { realPath } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import type { Env } from "../base/process.ts";
import { findCheckout, inMainWorktree } from "./checkout.ts";

/** Where a project is. It needs no valid configuration, so a hook can record a job whatever else is wrong. */
export type Location = {
  root: string;
  /** The root in the main worktree. All worktrees share its state. */
  mainRoot: string;
  scriptsDir: string;
  stateDir: string;
  /** Shared first, then local, which wins. */
  settings: [Settings, Settings];
};

/** The client keeps names that start with "claude-" for Anthropic's own plugins. */
const PLUGIN = /"wiki-memory@[^"]*"\s*:\s*true/;

export function namesHooks(text: string): boolean {
  return text.includes("hooks/cwm-");
}

export function usesPlugin(location: Location): boolean {
  return location.settings.some(({ text }) => PLUGIN.test(text));
}

/** Whether the project's own settings name our hooks or plugin. */
export function isSetUp(location: Location): boolean {
  return location.settings.some(({ text }) => namesHooks(text)) || usesPlugin(location);
}

export function locate(root: string, env: Env): Location {
  const mainRoot = inMainWorktree(root);
  const localRoot = fs.existsSync(path.join(root, LOCAL_SETTINGS)) ? root : mainRoot;
  const shared = readSettings(path.join(root, SHARED_SETTINGS));
  const scriptsDir = path.resolve(
    ownValue("CWM_SCRIPTS_DIR", env, shared) ?? path.join(configDir(env), "memory-scripts"),
  );
  const name = `${path
    .basename(mainRoot)
    .replace(/[^\w-]/g, "_")
    .slice(0, 40)}-${hash(mainRoot, 12)}`;
  const stateDir = path.join(scriptsDir, ".state", name);
  return {
    root,
    mainRoot,
    scriptsDir,
    stateDir,
    settings: [shared, readSettings(path.join(localRoot, LOCAL_SETTINGS))],
  };
}

/** Finds the project that `start` belongs to. */
export function findLocation(start: string, env: Env): Location {
  const nearest = findNearest(realPath(path.resolve(start)), env);
  const given = ownValue("CWM_PROJECT_ROOT", env, nearest.settings[0]);
  if (!given) return nearest;
  const root = realPath(path.resolve(start, given));
  if (fs.statSync(root, { throwIfNoEntry: false })?.isDirectory()) return locate(root, env);
  throw new UserError(`CWM_PROJECT_ROOT is "${given}", which is not a folder. Correct it or unset it.`);
}

function findNearest(start: string, env: Env): Location {
  const top = findCheckout(start)?.top;
  /** Has a `knowledge` folder with no sign of a wiki, which may be source code. It counts if nothing above does. */
  let doubtful: Location | undefined;
  for (let dir = start; ; dir = path.dirname(dir)) {
    const location = locate(dir, env);
    if (isSetUp(location) && path.join(dir, ".claude") !== configDir(env)) return location;
    const knowledge = path.join(dir, "knowledge");
    // Outside git nothing bounds the search, and a `knowledge` folder further up may be anything.
    if ((top !== undefined || dir === start) && fs.existsSync(knowledge)) {
      if (["index.md", "INDEX.md", "concepts"].some((name) => fs.existsSync(path.join(knowledge, name))))
        return location;
      doubtful ??= location;
    }
    if (dir === top || dir === path.dirname(dir)) return doubtful ?? (dir === start ? location : locate(start, env));
  }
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
