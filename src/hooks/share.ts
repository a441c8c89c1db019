// Hooks come from several settings files and from the plugin, and cannot ask each other who runs. Each works it out.
import fs from "node:fs";
import path from "node:path";
import { readSettings } from "../agents/claude/settings.ts";
import { type HookCall, type HookRunner, isOurCommand } from "../agents/host.ts";
import { HOSTS } from "../agents/table.ts";
import { codeOf } from "../base/errors.ts";
import { isInside, listNames, makeFolder, readTextIfThere, realPath, removeFile } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import type { Fields } from "../base/json.ts";
import type { Env } from "../base/process.ts";
import { ageOf, MINUTE_MS } from "../base/time.ts";
import { findCheckout } from "../git/checkout.ts";
import { launcherPath } from "../project/command.ts";
import { foldersUp, isRootBySettings, isSetUp, type Location, PLUGIN } from "../project/root.ts";
import { ensureState, statePath } from "../project/state.ts";

/** How many hooks give a part of the start text, and whether the index is theirs to give. */
export type Share = { parts: number; withIndex: boolean };
type Place = { launchDir: string; root: string; job: string; plugin: boolean };

export const ALONE: Share = { parts: 1, withIndex: true };

/** Whether cwm was set up for this project, or for the monorepo that holds it. A plugin's hooks run anywhere. */
export function isWanted(location: Location, env: Env): boolean {
  if (isSetUp(location) || env.CWM_PROJECT_ROOT) return true;
  const checkout = findCheckout(location.root);
  if (!checkout) return false;
  return foldersUp(location.root, checkout).some((dir) => isInside(checkout.top, dir) && isRootBySettings(dir, env));
}

/** This hook's share of the work, so that everything happens once. Undefined where other hooks do it all. */
export function findShare(host: HookRunner, { launchDir, root, job, plugin }: Place, env: Env): Share | undefined {
  const loaded = [...new Set(host.loadedFiles?.(launchDir, findCheckout(realPath(launchDir)), env))]
    .map(readSettings)
    .flatMap(({ text, fault }) => (fault ? [] : text));
  const runs = (mark: string): boolean => loaded.some((text) => text.includes(mark));
  const isInstalled = (launcher: string): boolean => fs.existsSync(launcherPath(env, launcher));
  const further = host.hooks.flatMap(({ part = 1 }) => (part > 1 ? part : []));
  const [hasCurrent, hasReleased] = [runs(" start --part 1"), runs("hooks/cwm-session-start")];
  // Settings from before there were guards leave them to the plugin.
  if (job === "guard" && !runs(" guard;")) return ALONE;
  if (plugin) {
    if ((hasCurrent && isInstalled("hook.cmd")) || (hasReleased && isInstalled("session-start"))) return undefined;
    // With no launcher, the released command prints the index that it finds in the launch folder.
    return { parts: 1 + further.length, withIndex: !hasReleased || realPath(launchDir) !== root };
  }
  // After a pull, or on an older branch, the shared and the local settings are of different releases.
  if (hasCurrent && hasReleased && job !== "start" && job !== "subagent-start") return undefined;
  const missing = further.findIndex((part) => !runs(` ${hasCurrent ? "start" : "start-part"} --part ${part}`));
  return { parts: 1 + (missing < 0 ? further.length : missing), withIndex: true };
}

/** Whether the agent's hooks are from before there were guards. One engine serves all projects, but `init` only one. */
export function lacksGuardHook({ agent, launchDir }: HookCall, root: string, env: Env): boolean {
  const host = HOSTS.find(({ name }) => name === agent);
  const files =
    host?.loadedFiles?.(launchDir, findCheckout(realPath(launchDir)), env) ??
    host?.settingsFiles.map((name) => path.join(root, name));
  const text = files?.map(readTextIfThere).join("\n") ?? "";
  return isOurCommand(text) && !/ guard(?:;| --agent)/.test(text) && !PLUGIN.test(text);
}

/**
 * Claude Code runs equal commands once. Its guests run each, and may have hooks of their own too, which come first.
 * Among equal ones, the first to leave a file for the event answers it.
 */
export function isRepeat(location: Location, { agent, part, transcript }: HookCall, payload: Fields): boolean {
  const ownFiles = HOSTS.find(({ name }) => name === agent)?.settingsFiles ?? [];
  if (ownFiles.some((name) => readTextIfThere(path.join(location.root, name)).includes(` --agent ${agent}`)))
    return true;

  const statOf = (file: string): fs.Stats | undefined => fs.statSync(file, { throwIfNoEntry: false });
  const folder = statePath(location, "answered");
  try {
    // Codex's payload has no time, and is the same at each resume and compaction.
    const event = hash(JSON.stringify([payload, part, payload.timestamp ?? statOf(transcript)?.size]));
    for (const file of listNames(folder).map((name) => path.join(folder, name))) {
      if (ageOf(statOf(file)?.mtimeMs ?? 0) > MINUTE_MS) removeFile(file);
    }
    ensureState(location);
    makeFolder(folder);
    fs.writeFileSync(path.join(folder, event), "", { flag: "wx" });
    return false;
  } catch (error) {
    // Twice is better than not at all.
    return codeOf(error) === "EEXIST";
  }
}
