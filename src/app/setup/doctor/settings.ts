// Whether the client reads the settings, and finds each of our hooks in them once.
import path from "node:path";
import { configDir } from "../../../agents/claude/folders.ts";
import { readSettings, type Settings } from "../../../agents/claude/settings.ts";
import { type Fields, fieldsOf } from "../../../base/fields.ts";
import type { Env } from "../../../base/process.ts";
import { findCheckout } from "../../../project/checkout.ts";
import { type Location, namesHooks, usesPlugin } from "../../../project/root.ts";
import { HOOKS } from "../hook-commands.ts";
import { findOurHooks, valueAt } from "../settings-edit.ts";
import { type Check, fault, ok, warning } from "./check.ts";

/** The commonest of the client's keys. It knows many more. */
const TYPES = {
  object: ["env", "hooks", "permissions", "sandbox", "enabledPlugins", "statusLine"],
  array: ["permissions.allow", "permissions.deny", "permissions.ask", "permissions.additionalDirectories"],
  string: ["model", "apiKeyHelper", "outputStyle", "autoMemoryDirectory"],
  boolean: ["disableAllHooks", "includeCoAuthoredBy", "enableAllProjectMcpServers", "autoMemoryEnabled"],
  number: ["cleanupPeriodDays"],
};

function findMistyped(values: Fields): string | undefined {
  for (const [type, keys] of Object.entries(TYPES)) {
    for (const key of keys) {
      const value = valueAt(values, key.split("."));
      const actual = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
      if (value !== undefined && actual !== type) return `"${key}" is not of type ${type}`;
    }
  }
  return undefined;
}

/** The user's, the shared and the local settings; a later one wins. */
const allSettings = (location: Location, env: Env): Settings[] => [
  readSettings(path.join(configDir(env), "settings.json")),
  ...location.settings,
];

export function checkSettings(location: Location, env: Env): Check[] {
  const all = allSettings(location, env);
  const checks = all.flatMap((settings) => {
    const cause = settings.fault ?? findMistyped(settings.values);
    return cause ? fault("settings", `Claude Code ignores ${settings.file}: ${cause}.`, "Mend the file.") : [];
  });
  const last = all.findLast(({ values }) => "disableAllHooks" in values);
  if (last?.values.disableAllHooks === true) {
    checks.push(fault("settings", `No hook runs, because ${last.file} sets disableAllHooks.`, "Remove that key."));
  }
  return checks.length > 0 ? checks : [ok("settings", "They are valid JSON, and allow hooks")];
}

export function checkRegistered(location: Location, env: Env): Check {
  const all = allSettings(location, env);
  const name = "hooks";
  for (const hook of HOOKS) {
    const found = all.flatMap(({ file, values }) =>
      findOurHooks(values, hook).map((at) => ({ file, command: fieldsOf(valueAt(values, at)).command })),
    );
    // The client runs commands with the same text once.
    if (new Set(found.map(({ command }) => command)).size > 1) {
      const file = found.find(({ command }) => command !== hook.command)?.file;
      const message = `${hook.event} runs cwm twice: its command in ${file} is not the one that init writes.`;
      return fault(name, message, "Remove that hook, then run cwm init.");
    }
    if (!usesPlugin(location) && !found.some(({ file }) => file !== all[0]?.file)) {
      return fault(name, `${hook.event} is not registered in ${location.root}.`, "Run cwm init.");
    }
  }
  if (usesPlugin(location)) return ok(name, "The plugin is enabled for this project");
  if (findCheckout(location.root) && !namesHooks(location.settings[1].text)) {
    return warning(name, "They do not run when Claude Code is launched in a subfolder.", "Run cwm init --local.");
  }
  return ok(name, "All three are registered, once");
}
