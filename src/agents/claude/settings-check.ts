// Values for which the client drops a whole settings file. These are the commonest; it knows many more keys.
import { type Fields, fieldsOf } from "../../base/fields.ts";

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
