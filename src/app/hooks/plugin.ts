import fs from "node:fs";
import { realPath } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { launcherPath } from "../../project/command.ts";
import { type Location, namesHooks } from "../../project/root.ts";

/** What the plugin's hook must do so that, beside any hooks in the settings, everything happens once. */
export function pluginRole({ root, settings }: Location, env: Env): "full" | "without-index" | "none" {
  const [shared, local] = settings.map(({ text, fault }) => !fault && namesHooks(text));
  // Launched in a subfolder, the client runs only the local file's hooks.
  const atRoot = realPath(env.CLAUDE_PROJECT_DIR || root) === root;
  if (!local && !(shared && atRoot)) return "full";
  if (fs.existsSync(launcherPath(env, "session-start"))) return "none";
  // With no launcher, the settings' hook prints the index that it finds in the launch folder.
  return atRoot ? "without-index" : "full";
}
