// What Codex's configuration says of its providers and its hooks.

import { createHash } from "node:crypto";
import path from "node:path";
import { parse } from "smol-toml";
import { explain, type Finding, fault, UserError, warning } from "../../base/errors.ts";
import { listNames, readTextIfThere } from "../../base/files.ts";
import { type Fields, fieldsOf, isRecord, stringOf } from "../../base/json.ts";
import type { Env } from "../../base/process.ts";
import { findCheckout, inMainWorktree } from "../../git/checkout.ts";
import type { Hook } from "../host.ts";
import type { HookPlace } from "../inspector.ts";
import type { Route } from "../model.ts";
import { codexHome, codexHost } from "./host.ts";

const SYSTEM = "/etc/codex/config.toml";
const MANAGED = "/etc/codex/managed_config.toml";
/** `codex -p work` lays work.config.toml over the user's file. */
const PROFILE_SUFFIX = ".config.toml";
/** Those of `codex --oss`. */
const LOCAL_PROVIDERS = ["ollama", "lmstudio"];
const DEFAULT_TIMEOUT_SECONDS = 600;

export const userConfigFile = (env: Env): string => path.join(codexHome(env), "config.toml");

/** A later file wins. `over` is a profile's file, or a project's. */
function filesOf(env: Env, over: string[]): string[] {
  return [SYSTEM, userConfigFile(env), ...over, MANAGED];
}

function readFile(file: string): Fields {
  try {
    return parse(readTextIfThere(file), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    // The lines after the first quote the file, which may hold a key.
    throw new UserError(`${file} cannot be read (${explain(error).split("\n")[0]}). Mend the file.`);
  }
}

function merge(lower: Fields, upper: Fields): Fields {
  const joined = Object.entries(upper).map(([key, value]) => {
    return [key, isRecord(value) ? merge(fieldsOf(lower[key]), value) : value];
  });
  return { ...lower, ...Object.fromEntries(joined) };
}

export function readConfig(env: Env, profile?: string): Fields {
  const over = profile ? [path.join(codexHome(env), profile + PROFILE_SUFFIX)] : [];
  return filesOf(env, over).map(readFile).reduce(merge);
}

/** `keyName` is the variable that holds its key, where it has one. */
export type Provider = { name: string; address: string; keyName: string };

export function providerOf(config: Fields): Provider {
  const name = stringOf(config.model_provider) || "openai";
  const { base_url, env_key } = fieldsOf(fieldsOf(config.model_providers)[name]);
  const address = stringOf(name === "openai" ? config.openai_base_url : base_url);
  return { name, address, keyName: stringOf(env_key) };
}

/** A transcript names its provider, and not the profile that chose it. */
export function findCodexRoute(name: string, env: Env, isBackend: boolean): Route {
  const files = listNames(codexHome(env)).filter((file) => file.endsWith(PROFILE_SUFFIX));
  const profiles = [undefined, ...files.map((file) => path.basename(file, PROFILE_SUFFIX))];
  const [first, ...others] = profiles
    .map((profile) => ({ profile, ...providerOf(readConfig(env, profile)) }))
    .filter((provider) => provider.name === name);
  const rival = others.find(({ address }) => address !== first?.address);
  if (rival) {
    return {
      refusal: `Codex's profile "${rival.profile}" gives the provider "${name}" another address, and a session does not say which it used. Give that provider a name of its own in the profile. What waits now then goes to "${name}".`,
    };
  }
  if (first) return { profile: first.profile };
  const isKnown = LOCAL_PROVIDERS.includes(name) || name in fieldsOf(readConfig(env).model_providers);
  if (!isBackend && !isKnown) return {};
  return {
    refusal: `The session used the provider "${name}", which no profile of Codex chooses. Add one in ${codexHome(env)} with model_provider = "${name}" and a model.`,
  };
}

export function findSkippedByCodex(places: HookPlace[], root: string, env: Env): Finding | undefined {
  const files = filesOf(env, [path.join(root, ".codex", "config.toml")]);
  const switchIn = (file: string): unknown => {
    const { hooks, codex_hooks } = fieldsOf(readFile(file).features);
    return hooks ?? codex_hooks;
  };
  const last = files.findLast((file) => switchIn(file) !== undefined);
  if (last && switchIn(last) === false) {
    const message = `No hook of Codex CLI runs, because ${last} switches them off.`;
    return fault(message, "Set hooks = true under [features] there.");
  }

  const states = fieldsOf(fieldsOf(readConfig(env).hooks).state);
  const eventsWhere = (holds: (state: Fields, place: HookPlace) => boolean): string => {
    const found = places.filter((place) => holds(fieldsOf(states[keyOf(place)]), place));
    return found.map(({ hook }) => hook.event).join(", ");
  };
  const disabled = eventsWhere(({ enabled }) => enabled === false);
  if (disabled) {
    const message = `The hooks for ${disabled} are switched off in ${userConfigFile(env)}.`;
    return fault(message, "Start codex here, type /hooks and enable them.");
  }
  const untrusted = eventsWhere(({ trusted_hash }, place) => trusted_hash !== hashOf(place));
  if (!untrusted) return undefined;
  const message = `Codex CLI has no record that you trust the hooks for ${untrusted} as they are now, and skips them.`;
  return warning(message, codexHost.trustStep ?? "");
}

const labelOf = ({ event }: Hook): string => event.replace(/\B[A-Z]/g, "_$&").toLowerCase();

/** A linked worktree shares the records of the main one. */
function keyOf({ file, hook, at: [, , group, , index] }: HookPlace): string {
  return `${inMainWorktree(file, findCheckout(path.dirname(file)))}:${labelOf(hook)}:${group}:${index}`;
}

/** Codex trusts a hook by the hash of its JSON, with the defaults filled in and the keys in order. */
function hashOf({ hook, entry: given, matcher }: HookPlace): string {
  const entry = { async: false, timeout: DEFAULT_TIMEOUT_SECONDS, ...given };
  const identity = { event_name: labelOf(hook), hooks: [entry], matcher };
  const json = JSON.stringify(identity, [...Object.keys(identity), ...Object.keys(entry)].sort());
  return `sha256:${createHash("sha256").update(json).digest("hex")}`;
}
