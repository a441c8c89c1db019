import path from "node:path";
import { isInside, readTextIfThere } from "../../base/files.ts";
import { type Fields, fieldsOf, isRecord, parseJson } from "../../base/json.ts";
import { type Env, homeDir } from "../../base/process.ts";

/** One settings file. With a `fault` the client ignores it whole, and `values` is empty. */
export type Settings = { file: string; text: string; values: Fields; fault?: string };

export const SHARED_SETTINGS = path.join(".claude", "settings.json");
export const LOCAL_SETTINGS = path.join(".claude", "settings.local.json");

export function readSettings(file: string): Settings {
  const text = readTextIfThere(file);
  const values = parseJson(text.trim() || "{}");
  if (isRecord(values)) return { file, text, values };
  const fault =
    values === undefined ? "it is not strict JSON (look for a comment or a trailing comma)" : "it is not a JSON object";
  return { file, text, values: {}, fault };
}

const MAX_ID_CHARS = 200;

export function configDir(env: Env): string {
  return path.resolve(env.CLAUDE_CONFIG_DIR || path.join(homeDir(env), ".claude"));
}

export const userSettingsFile = (env: Env): string => path.join(configDir(env), "settings.json");

/** The name under `<config>/projects/` that the client gives a folder. Different folders can share one. */
export function folderId(realDir: string): string {
  // Where the two spellings of an accent name different folders, the client keeps them apart too.
  const dir = process.platform === "darwin" ? realDir.normalize("NFC") : realDir;
  const id = dir.replace(/[^a-zA-Z0-9]/g, "-");
  if (id.length <= MAX_ID_CHARS) return id;
  let sum = 0;
  for (let index = 0; index < dir.length; index++) sum = (sum * 31 + dir.charCodeAt(index)) | 0;
  return `${id.slice(0, MAX_ID_CHARS)}-${Math.abs(sum).toString(36)}`;
}

// Values for which the client drops a whole settings file. These are the commonest; it knows many more keys.

const TYPES = {
  object: ["env", "hooks", "permissions", "sandbox", "enabledPlugins", "statusLine"],
  array: ["permissions.allow", "permissions.deny", "permissions.ask", "permissions.additionalDirectories"],
  string: ["model", "apiKeyHelper", "outputStyle", "language", "autoMemoryDirectory"],
  boolean: [
    ...["disableAllHooks", "includeCoAuthoredBy", "enableAllProjectMcpServers", "autoMemoryEnabled"],
    ...["alwaysThinkingEnabled", "sandbox.enabled"],
  ],
  number: ["cleanupPeriodDays"],
};
const MODES = ["acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan"];

function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** What is wrong, as the end of a sentence. */
export function findWrongValue(values: Fields): string | undefined {
  for (const [type, keys] of Object.entries(TYPES)) {
    for (const key of keys) {
      const value = key.split(".").reduce<unknown>((parent, name) => fieldsOf(parent)[name], values);
      if (value !== undefined && typeOf(value) !== type) return `"${key}" is not of type ${type}`;
    }
  }
  const { defaultMode = "default" } = fieldsOf(values.permissions);
  if (!MODES.includes(String(defaultMode))) return `"permissions.defaultMode" is not one of ${MODES.join(", ")}`;
  const { type, command } = fieldsOf(values.statusLine);
  if (values.statusLine && (type !== "command" || typeof command !== "string")) {
    return `"statusLine" needs "type": "command" and a "command"`;
  }
  return Number(values.cleanupPeriodDays) < 0 ? `"cleanupPeriodDays" is below 0` : undefined;
}

// The client's own personal memory: where it is, and how much of it loads.

export const MEMORY_INDEX = "MEMORY.md";
export const MEMORY_INDEX_LINES = 200;
export const MEMORY_INDEX_CHARS = 25_000;

/** `launchDir` is the top of the main worktree, or outside git the launch folder. `project` lists the winner last. */
export function autoMemoryDir(launchDir: string, project: Settings[], env: Env): string {
  const chosen = [readSettings(userSettingsFile(env)), ...project]
    .map(({ values }) => values.autoMemoryDirectory)
    .filter((dir) => typeof dir === "string")
    .map((dir) => (dir.startsWith("~/") ? path.join(homeDir(env), dir.slice(2)) : dir))
    .findLast((dir) => path.isAbsolute(dir) && !isInside(dir, homeDir(env)));
  if (chosen) return path.resolve(chosen);
  const id = (env.CLAUDE_CONFIG_DIR && env.CLAUDE_CODE_PROJECT_DIR_NAME) || folderId(launchDir);
  return path.join(configDir(env), "projects", id, "memory");
}
