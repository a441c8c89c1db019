// Whether Claude Code reads the settings. One wrong value makes it ignore a whole file, hooks and all.
import path from "node:path";
import { configDir, findWrongValue, readSettings } from "../../agents/claude/settings.ts";
import type { Env } from "../../base/process.ts";
import type { Location } from "../../project/root.ts";
import { type Check, fault, ok } from "./check.ts";

export function checkSettings(location: Location, env: Env): Check[] {
  const all = [readSettings(path.join(configDir(env), "settings.json")), ...location.settings];
  const checks = all.flatMap((settings) => {
    const cause = settings.fault ?? findWrongValue(settings.values);
    return cause ? fault("settings", `Claude Code ignores ${settings.file}: ${cause}.`, "Mend the file.") : [];
  });
  const last = all.findLast(({ values }) => "disableAllHooks" in values);
  if (last?.values.disableAllHooks === true) {
    checks.push(fault("settings", `No hook runs, because ${last.file} sets disableAllHooks.`, "Remove that key."));
  }
  const passed = "They are valid JSON. Only common keys were checked; claude doctor checks them all";
  return checks.length > 0 ? checks : [ok("settings", passed)];
}
