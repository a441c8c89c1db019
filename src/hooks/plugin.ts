import fs from "node:fs";
import path from "node:path";
import type { Env } from "../base/process.ts";
import { configDir } from "../claude/folders.ts";
import type { Location } from "../project/root.ts";

/** What the plugin's hook must do so that, beside any hooks in the settings, everything happens once. */
export function pluginRole(location: Location, env: Env): "full" | "without-index" | "none" {
  if (!location.settings.some(({ text }) => text.includes("hooks/cwm-"))) return "full";
  return fs.existsSync(path.join(configDir(env), "hooks", "cwm-session-start")) ? "none" : "without-index";
}
