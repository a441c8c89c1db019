// Hooks come from several settings files and from the plugin, and cannot ask each other who runs. Each works it out.
import fs from "node:fs";
import { readSettings } from "../agents/claude/settings.ts";
import type { HookRunner } from "../agents/host.ts";
import { isInside, realPath } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import { findCheckout } from "../git/checkout.ts";
import { launcherPath } from "../project/command.ts";
import { foldersUp, isRootBySettings, isSetUp, type Location } from "../project/root.ts";

/** How many hooks give a part of the start text, and whether the index is theirs to give. */
export type Share = { parts: number; withIndex: boolean };
type Place = { launchDir: string; root: string; plugin: boolean };

export const ALONE: Share = { parts: 1, withIndex: true };

/** Whether cwm was set up for this project, or for the monorepo that holds it. A plugin's hooks run anywhere. */
export function isWanted(location: Location, env: Env): boolean {
  if (isSetUp(location) || env.CWM_PROJECT_ROOT) return true;
  const checkout = findCheckout(location.root);
  if (!checkout) return false;
  return foldersUp(location.root, checkout).some((dir) => isInside(checkout.top, dir) && isRootBySettings(dir, env));
}

/** This hook's share of the work, so that everything happens once. Undefined where other hooks do it all. */
export function findShare(host: HookRunner, { launchDir, root, plugin }: Place, env: Env): Share | undefined {
  const further = host.hooks.filter(({ mark }) => mark.includes("start-part"));
  const loaded = [...new Set(host.loadedFiles?.(launchDir, findCheckout(realPath(launchDir)), env))]
    .map(readSettings)
    .flatMap(({ text, fault }) => (fault ? [] : text));
  const runs = (mark: string): boolean => loaded.some((text) => text.includes(mark));
  if (!plugin) {
    const launchable = fs.existsSync(launcherPath(env, "hook"));
    const missing = further.findIndex(({ mark }) => !launchable || !runs(mark));
    return { parts: 1 + (missing < 0 ? further.length : missing), withIndex: true };
  }
  const inSettings = runs("hooks/cwm-session-start");
  if (inSettings && fs.existsSync(launcherPath(env, "session-start"))) return undefined;
  // With no launcher, the settings' hook prints the index that it finds in the launch folder.
  return { parts: 1 + further.length, withIndex: !inSettings || realPath(launchDir) !== root };
}
