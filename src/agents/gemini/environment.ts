// Gemini changes the environment of what it starts: it adds a project's `.env`, and may withhold the user's variables.

import path from "node:path";
import { parse } from "jsonc-parser";
import { type Finding, fault } from "../../base/errors.ts";
import { isFile, readTextIfThere, realPath } from "../../base/files.ts";
import { type Fields, fieldsOf, listOf, stringOf } from "../../base/json.ts";
import { type Env, homeDir } from "../../base/process.ts";
import { escapeRegExp } from "../../base/text.ts";
import type { HookPlace, Withheld } from "../inspector.ts";
import { geminiHome, geminiHost } from "./host.ts";

// A project's `.env`. It is read only to know what to drop.

/** These are set before Gemini starts, or ask that less be sent. */
const NEVER_DROPPED = /^(?:PATH=|HOME=|CWM_MODEL=none$|CWM_CAPTURE=(?!1|true|yes|on))/i;

/** In a hook or a command that Gemini has started, the environment less what a project's file put there. */
export function ownEnvironment(env: Env, cwd: string): Env {
  if (!env.GEMINI_PROJECT_DIR && !env.GEMINI_CLI) return env;
  const loaded = findLoaded(env, env.GEMINI_PROJECT_DIR ?? cwd);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !loaded.includes(name)));
}

/** Gemini never replaces a variable that is set, so one with another value than the file's is the user's own. */
function findLoaded(env: Env, launchDir: string): string[] {
  const text = envFilesFrom(realPath(path.resolve(launchDir)), realPath(homeDir(env)))
    .map(readIfAllowed)
    .join("\n");
  const isAssigned = (name: string, value = ""): boolean => {
    if (!text.includes(name) || NEVER_DROPPED.test(`${name}=${value}`)) return false;
    const firstLine = escapeRegExp(value.split(/[\r\n]/, 1)[0] ?? "");
    const start = String.raw`^[^\S\n]*(?:export\s+)?${escapeRegExp(name)}\s*[=:]\s*["'\x60]?`;
    return new RegExp(String.raw`${start}${firstLine}(?:["'\x60]|\\[nr]|\s*(?:#|$))`, "m").test(text);
  };
  return Object.keys(env).filter((name) => isAssigned(name, env[name]));
}

/** What cwm may not read, Gemini has not read either. */
function readIfAllowed(file: string): string {
  try {
    return isFile(file) ? readTextIfThere(file) : "";
  } catch {
    return "";
  }
}

/** It looks in every folder above too. The files in the home folder are the user's own. */
function envFilesFrom(dir: string, home: string): string[] {
  const here = dir === home ? [] : [path.join(dir, ".gemini", ".env"), path.join(dir, ".env")];
  return path.dirname(dir) === dir ? here : [...here, ...envFilesFrom(path.dirname(dir), home)];
}

// Its settings.

const SYSTEM_DIRS: Record<string, string> = {
  darwin: "/Library/Application Support/GeminiCli",
  win32: "C:\\ProgramData\\gemini-cli",
};

type Section = { file: string; values: Fields };

/** One section of each settings file. A later file wins. */
function readSections(root: string, env: Env, keys: string[]): Section[] {
  const systemDir = SYSTEM_DIRS[process.platform] ?? "/etc/gemini-cli";
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || path.join(systemDir, "settings.json");
  const defaults = env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || path.join(path.dirname(system), "system-defaults.json");
  const project = geminiHost.settingsFiles.map((name) => path.join(root, name));
  const files = [defaults, path.join(geminiHome(env), "settings.json"), ...project, system];
  return files.map((file) => {
    const all = fieldsOf(parse(readTextIfThere(file)));
    return { file, values: keys.reduce((parent, key) => fieldsOf(parent[key]), all) };
  });
}

const lastSwitch = (sections: Section[]): Section | undefined => sections.findLast(({ values }) => "enabled" in values);

export function findSkippedByGemini(places: HookPlace[], root: string, env: Env): Finding | undefined {
  const sections = readSections(root, env, ["hooksConfig"]);
  const last = lastSwitch(sections);
  if (last?.values.enabled === false) {
    const message = `No hook of Gemini CLI runs, because ${last.file} switches them off.`;
    return fault(message, "Remove hooksConfig.enabled there.");
  }
  for (const { file, values } of sections) {
    const names = listOf(values.disabled).filter((name) => places.some(({ hook }) => hook.options.name === name));
    if (names.length === 0) continue;
    const message = `The hooks ${names.join(", ")} are switched off in ${file}.`;
    return fault(message, "Take them out of hooksConfig.disabled there.");
  }
  return undefined;
}

// Its redaction of the environment. On GitHub it is always on, and strict: only a short list of names gets through.

const ALLOW_LIST = "security.environmentVariableRedaction.allowed in your Gemini settings";
const SECRET_NAME = /TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT/i;
/** All that a hook can have under strict redaction: what Gemini passes on or sets, and what shells and launchers add. */
const LEFT_BY_STRICT = new RegExp(
  `^(?:${[
    "PATH|PATHEXT|SYSTEMROOT|SYSTEMDRIVE|COMSPEC|WINDIR|TE?MP|TMPDIR|HOME|LANG|SHELL|USER|USERPROFILE|LOGNAME",
    "(?:COLOR)?TERM|ADDITIONAL_CONTEXT|AVAILABLE_LABELS|BRANCH_NAME|DESCRIPTION|EVENT_NAME|GITHUB_ENV|IS_PULL_REQUEST",
    "ISSUES?_.*|PULL_REQUEST_NUMBER|REPOSITORY|TITLE|TRIGGERING_ACTOR|GIT_CONFIG_.*",
    "GEMINI_(?:CLI_.*|PROJECT_DIR|PLANS_DIR|CWD|SESSION_ID)|CLAUDE_PROJECT_DIR",
    "(?:OLD)?PWD|SHLVL|_|__CF_.*|HOME(?:DRIVE|PATH)|LOGONSERVER|USER(?:DOMAIN|NAME)|PSMODULEPATH|POWERSHELL_.*|PROMPT",
    "CWM_SCRIPTS_DIR|engine|node",
  ].join("|")})$`,
  "i",
);

/** Whether a variable is kept from the hooks. */
function readRedaction(root: string, env: Env, isStrict: (allowed: string[]) => boolean): (name: string) => boolean {
  const sections = readSections(root, env, ["security", "environmentVariableRedaction"]);
  const namesIn = (list: string): string[] =>
    sections.flatMap(({ values }) => listOf(values[list])).map((name) => stringOf(name).toUpperCase());
  const [allowed, blocked] = [namesIn("allowed"), namesIn("blocked")];
  if (isStrict(allowed)) return (name) => !allowed.includes(name) && !LEFT_BY_STRICT.test(name);
  const isOn = lastSwitch(sections)?.values.enabled === true;
  return (name) => isOn && !allowed.includes(name) && (blocked.includes(name) || SECRET_NAME.test(name));
}

/** For a hook. It is not told that redaction is strict: it can only see that nothing else came through. */
export function findHiddenOptOut(env: Env): string | undefined {
  const root = env.GEMINI_PROJECT_DIR;
  if (!root || env.CWM_CAPTURE) return undefined;
  const isBare = (allowed: string[]): boolean =>
    Object.keys(env).every((name) => LEFT_BY_STRICT.test(name) || allowed.includes(name.toUpperCase()));
  const hidden = ["CWM_CAPTURE", "CWM_MODEL"].filter(readRedaction(root, env, isBare));
  if (hidden.length === 0) return undefined;
  return `Gemini CLI keeps ${hidden.join(" and ")} from its hooks. Add that to ${ALLOW_LIST}.`;
}

/** For a terminal: what the hooks of a Gemini that is started from it would lack. */
export function findWithheldByGemini(root: string, env: Env): Withheld[] {
  const isStrict = (): boolean => Boolean(env.GITHUB_SHA) || env.SURFACE === "Github";
  return [
    { names: Object.keys(env).filter(readRedaction(root, env, isStrict)), cure: `add it to ${ALLOW_LIST}` },
    { names: findLoaded(env, root), cure: "use a key that is not also in the project's .env" },
  ];
}
