// What `doctor` checks of the hooks and commands that `init` installs, for each agent that is set up.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { findWrongValue, readSettings, userSettingsFile } from "../../agents/claude/settings.ts";
import { type Hook, type Host, isReleasedCommand } from "../../agents/host.ts";
import type { HookPlace } from "../../agents/inspector.ts";
import { DEFAULT_HOST, INSPECTORS } from "../../agents/table.ts";
import { explain, type Finding, fault, ok, warning } from "../../base/errors.ts";
import { isInside, readTextIfThere } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { clip, oneLine } from "../../base/text.ts";
import { findCheckout } from "../../git/checkout.ts";
import { engineDir } from "../../project/command.ts";
import type { Project } from "../../project/project.ts";
import { hostsInUse, type Location, namesHooks, usesPlugin } from "../../project/root.ts";
import { hasBlock } from "../setup/agents-md.ts";
import { findEngineFault } from "../setup/engine.ts";
import { listCommands } from "../setup/everyday-commands.ts";
import { knows, wantedHooks } from "../setup/settings-files.ts";
import { placesOf, UnreadableSettings } from "../setup/settings-text.ts";
import { hookShell } from "../setup/shells.ts";

export function hostsToCheck(location: Location): Host[] {
  const inUse = hostsInUse(location.root);
  const usesDefault = usesPlugin(location) || (inUse.length === 0 && !hasBlock(location.root));
  return [...new Set([...(usesDefault ? [DEFAULT_HOST] : []), ...inUse])];
}

/** `version` is that of Claude Code, if one was found, and `room` that of the start text. */
export function checkHooks(location: Location, env: Env, version?: string, room = 0): Finding[] {
  return hostsToCheck(location).map((host) => {
    try {
      return checkHost(host, location, env, version, room);
    } catch (error) {
      const isUnreadable = error instanceof UnreadableSettings;
      return fault(isUnreadable ? `${error.file} is ignored: ${error.reason}.` : explain(error), "Mend the file.");
    }
  });
}

function checkHost(host: Host, location: Location, env: Env, version: string | undefined, room: number): Finding {
  const found = findRegistered(host, location, env);
  const trouble = findTooNew(host, found, version) ?? findReleased(host, location, found) ?? findDoubled(found);
  if (trouble) return trouble;
  if (host === DEFAULT_HOST && usesPlugin(location)) return ok("The plugin is enabled for this project");
  const missing = wantedHooks(host, room, version).filter((hook) => !found.some((each) => each.hook === hook));
  const skipped = INSPECTORS[host.name]?.findSkipped?.(found, location.root, env);
  const checks = [findMissing(host, location, missing), skipped];
  const worst = checks.find((check) => check?.status === "fault") ?? checks.find(Boolean);
  return worst ?? ok(`Those of ${host.title} are registered, once`);
}

function findRegistered(host: Host, { root }: Location, env: Env): HookPlace[] {
  const own = host.settingsFiles.map((name) => path.join(root, name));
  return [...new Set([...own, ...(host.loadedFiles?.(root, findCheckout(root), env) ?? [])])].flatMap((file) => {
    const text = readTextIfThere(file);
    return namesHooks(text) ? placesOf(host.hooks, { file, comments: host.comments }, text) : [];
  });
}

const initFor = (host: Host): string =>
  host === DEFAULT_HOST ? "Run cwm init." : `Run cwm init --agent ${host.name}.`;

function findReleased(host: Host, { root }: Location, found: HookPlace[]): Finding | undefined {
  const old = found.find(({ file, command }) => isInside(root, file) && isReleasedCommand(command));
  return (
    old && warning(`${old.file} has the commands of an earlier release, which fail under PowerShell.`, initFor(host))
  );
}

/** The client runs commands with the same text once. */
function findDoubled(found: HookPlace[]): Finding | undefined {
  const odd = found.find(
    ({ hook, command }) =>
      command !== hook.command && found.some((other) => other.hook === hook && other.command !== command),
  );
  if (!odd) return undefined;
  const message = `${odd.hook.event} runs cwm twice: its command in ${odd.file} is not the one that init writes.`;
  return fault(message, "Remove that hook, then run cwm init.");
}

function findTooNew(host: Host, found: HookPlace[], version: string | undefined): Finding | undefined {
  const tooNew = version && found.find(({ hook }) => !knows(version, hook));
  if (!tooNew) return undefined;
  const message = `${host.title} ${version} may not know the event ${tooNew.hook.event}, and then ignores all of ${tooNew.file}.`;
  return fault(message, "Update it, or run cwm init.");
}

function findMissing(host: Host, location: Location, missing: Hook[]): Finding | undefined {
  const cure = initFor(host);
  const vital = missing.find(({ mark, part }) => part === 1 || /session-|pre-compact/.test(mark));
  if (vital) return fault(`${vital.event} is not registered for ${host.title} in ${location.root}.`, cure);
  const hasLocal = location.settings.slice(1).some(({ text }) => namesHooks(text));
  if (host.localFile && findCheckout(location.root) && !hasLocal) {
    return warning(`They do not run when ${host.title} is launched in a subfolder.`, "Run cwm init --local.");
  }
  if (missing.length === 0) return undefined;
  const events = [...new Set(missing.map(({ event }) => event))].join(", ");
  return warning(`${host.title} is told less than it could be: hooks for ${events} are missing.`, cure);
}

export function checkCommands(hosts: Host[], env: Env): Finding[] {
  return hosts.flatMap((host) => {
    const listed = listCommands(env, host);
    const checks = listed.flatMap(({ file, state }) => {
      if (state === "own") return warning(`${file} is your own.`, "For ours, rename it and run cwm init.");
      return state === "missing" ? warning(`${file} is missing.`, "Run cwm init.") : [];
    });
    const names = listed.map(({ name }) => host.commandPrefix + name).join(", ");
    return checks.length > 0 ? checks : ok(`${host.title} has ${names}`);
  });
}

// Whether Claude Code reads the settings. One wrong value makes it ignore a whole file, hooks and all.

export function checkSettings(location: Location, env: Env): Finding[] {
  const all = [readSettings(userSettingsFile(env)), ...location.settings];
  const checks = all.flatMap((settings) => {
    const cause = settings.fault ?? findWrongValue(settings.values);
    return cause ? fault(`Claude Code ignores ${settings.file}: ${cause}.`, "Mend the file.") : [];
  });
  const last = all.findLast(({ values }) => "disableAllHooks" in values);
  if (last?.values.disableAllHooks === true) {
    checks.push(fault(`No hook runs, because ${last.file} sets disableAllHooks.`, "Remove that key."));
  }
  const passed = "They are valid JSON. Only common keys were checked; claude doctor checks them all";
  return checks.length > 0 ? checks : [ok(passed)];
}

// Whether the hooks run when they are started as the client starts them.

const TIMEOUT_MS = 10_000;

export function checkEngine(project: Project): Finding {
  const { scriptsDir, env } = project;
  const shells = new Map(hostsToCheck(project).map((host) => [hookShell(host, env).join(" "), host]));
  const failure =
    findEngineFault(scriptsDir, env) ?? [...shells.values()].map((host) => tryStartHook(project, host)).find(Boolean);
  if (failure) return fault(failure, "Run cwm init, or install.sh again.");
  const bundleIn = (dir: string): Buffer => fs.readFileSync(path.join(dir, "cwm.cjs"));
  if (!bundleIn(scriptsDir).equals(bundleIn(engineDir()))) {
    return warning("The hooks use another build of cwm than this one.", "Run init from the newer of the two.");
  }
  return ok(`The SessionStart hook runs from ${scriptsDir}`);
}

/** What goes wrong in the shell of this host, if anything. */
function tryStartHook({ root, env }: Project, host: Host): string | undefined {
  // Our own text, with its errors shown: the one in the settings may have been written by anyone.
  const command = DEFAULT_HOST.hooks[0]?.command.replace("2>&- ", "") ?? "";
  const [shell, ...flags] = hookShell(host, env);
  const { stdout, stderr, error } = spawnSync(shell, [...flags, command], {
    env: { ...env, CLAUDE_PROJECT_DIR: root, CWM_PROJECT_ROOT: root, CWM_DRY_START: "1" },
    input: "{}",
    encoding: "utf8",
    timeout: TIMEOUT_MS,
    windowsHide: true,
  });
  const noNode = /^\{"systemMessage":"(cwm cannot run[^.]*)/.exec(stdout ?? "")?.[1];
  if (!noNode && stdout?.includes('"hookSpecificOutput"')) return undefined;
  const said = noNode ?? (clip(oneLine(error?.message ?? stderr), 300) || "it printed nothing");
  return `The SessionStart hook fails in ${shell}: ${said}`;
}
