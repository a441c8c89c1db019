// What `doctor` checks of the hooks and commands that `init` installs, for each agent that is set up.

import path from "node:path";
import type { Hook, Host } from "../../agents/host.ts";
import { DEFAULT_HOST } from "../../agents/table.ts";
import { explain } from "../../base/errors.ts";
import { type Fields, fieldsOf } from "../../base/fields.ts";
import { ifExists, readText } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { findCheckout } from "../../git/checkout.ts";
import { type Location, namesHooks, usesPlugin } from "../../project/root.ts";
import { hasBlock } from "../setup/agents-md.ts";
import { listCommands } from "../setup/commands.ts";
import { hostsInUse } from "../setup/hosts-in-use.ts";
import { findOurHooks, parseSettings, valueAt } from "../setup/settings/edit.ts";
import { knows } from "../setup/settings/plan.ts";
import { type Check, fault, ok, warning } from "./check.ts";

const NAME = "hooks";

/** One place where one of a host's hooks stands. */
type Registered = { hook: Hook; file: string; group: number; index: number; command: unknown };

function hostsToCheck(location: Location): Host[] {
  const inUse = hostsInUse(location.root);
  const usesDefault = usesPlugin(location) || (inUse.length === 0 && !hasBlock(location.root));
  return [...new Set([...(usesDefault ? [DEFAULT_HOST] : []), ...inUse])];
}

/** `version` is that of Claude Code, if one was found. */
export function checkHooks(location: Location, env: Env, version: string | undefined): Check[] {
  return hostsToCheck(location).map((host) => {
    try {
      return checkHost(host, location, env, version);
    } catch (error) {
      return fault(
        NAME,
        explain(error).replace(/ cannot be merged: (.*)\. Mend .*/s, " is ignored: $1."),
        "Mend the file.",
      );
    }
  });
}

function checkHost(host: Host, location: Location, env: Env, version: string | undefined): Check {
  const found = findRegistered(host, location, env);
  const trouble = findDoubled(found) ?? findTooNew(host, found, version);
  if (trouble) return trouble;
  if (host === DEFAULT_HOST && usesPlugin(location)) return ok(NAME, "The plugin is enabled for this project");
  const missing = host.hooks.filter((hook) => knows(version, hook) && !found.some((each) => each.hook === hook));
  return (
    findMissing(host, location, missing) ??
    findUntrusted(host, found, env) ??
    ok(NAME, `Those of ${host.title} are registered, once`)
  );
}

function findRegistered(host: Host, { root }: Location, env: Env): Registered[] {
  const own = host.settingsFiles.map((name) => path.join(root, name));
  return [...new Set([...own, ...(host.loadedFiles?.(root, findCheckout(root), env) ?? [])])].flatMap((file) => {
    const text = ifExists(() => readText(file)) ?? "";
    const values: Fields = namesHooks(text) ? parseSettings({ file, comments: host.comments }, text) : {};
    return host.hooks.flatMap((hook) =>
      findOurHooks(values, hook).map((at) => {
        const { command } = fieldsOf(valueAt(values, at));
        return { hook, file, group: Number(at[2]), index: Number(at[4]), command };
      }),
    );
  });
}

/** The client runs commands with the same text once. */
function findDoubled(found: Registered[]): Check | undefined {
  const odd = found.find(
    ({ hook, command }) =>
      command !== hook.command && found.some((other) => other.hook === hook && other.command !== command),
  );
  if (!odd) return undefined;
  const message = `${odd.hook.event} runs cwm twice: its command in ${odd.file} is not the one that init writes.`;
  return fault(NAME, message, "Remove that hook, then run cwm init.");
}

function findTooNew(host: Host, found: Registered[], version: string | undefined): Check | undefined {
  const tooNew = version && found.find(({ hook }) => !knows(version, hook));
  if (!tooNew) return undefined;
  const message = `${host.title} ${version} may not know the event ${tooNew.hook.event}, and then ignores all of ${tooNew.file}.`;
  return fault(NAME, message, "Update it, or run cwm init.");
}

function findMissing(host: Host, location: Location, missing: Hook[]): Check | undefined {
  const cure = host === DEFAULT_HOST ? "Run cwm init." : `Run cwm init --agent ${host.name}.`;
  const vital = missing.find(({ mark }) => /session-|pre-compact/.test(mark));
  if (vital) return fault(NAME, `${vital.event} is not registered for ${host.title} in ${location.root}.`, cure);
  if (
    host.localFile &&
    findCheckout(location.root) &&
    !location.settings.slice(1).some(({ text }) => namesHooks(text))
  ) {
    return warning(NAME, `They do not run when ${host.title} is launched in a subfolder.`, "Run cwm init --local.");
  }
  if (missing.length === 0) return undefined;
  const events = [...new Set(missing.map(({ event }) => event))].join(", ");
  return warning(NAME, `${host.title} is told less than it could be: hooks for ${events} are missing.`, cure);
}

function findUntrusted({ title, trusts, trustStep = "" }: Host, found: Registered[], env: Env): Check | undefined {
  const untrusted = trusts ? found.filter((place) => !trusts({ ...place, event: place.hook.event }, env)) : [];
  if (untrusted.length === 0) return undefined;
  const events = untrusted.map(({ hook }) => hook.event).join(", ");
  return warning(NAME, `${title} has no record that you trust the hooks for ${events}, and skips them.`, trustStep);
}

export function checkCommands(location: Location, env: Env): Check[] {
  return hostsToCheck(location).flatMap((host) => {
    const listed = listCommands(env, host);
    const checks = listed.flatMap(({ file, state }) => {
      if (state === "own") return warning("commands", `${file} is your own.`, "For ours, rename it and run cwm init.");
      return state === "missing" ? warning("commands", `${file} is missing.`, "Run cwm init.") : [];
    });
    const names = listed.map(({ name }) => host.commandPrefix + name).join(", ");
    return checks.length > 0 ? checks : ok("commands", `${host.title} has ${names}`);
  });
}
