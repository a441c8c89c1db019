// The client's own personal memory: where it is, and how much of it loads.
import path from "node:path";
import { isInside } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { configDir, folderId, homeDir } from "./folders.ts";
import { readSettings, type Settings } from "./settings.ts";

export const MEMORY_INDEX = "MEMORY.md";
export const MEMORY_INDEX_LINES = 200;
export const MEMORY_INDEX_CHARS = 25_000;

/** `launchDir` is the top of the main worktree, or outside git the launch folder. `project` lists the winner last. */
export function autoMemoryDir(launchDir: string, project: Settings[], env: Env): string {
  const config = configDir(env);
  const chosen = [readSettings(path.join(config, "settings.json")), ...project]
    .map(({ values }) => values.autoMemoryDirectory)
    .filter((dir) => typeof dir === "string")
    .map((dir) => (dir.startsWith("~/") ? path.join(homeDir(env), dir.slice(2)) : dir))
    .findLast((dir) => path.isAbsolute(dir) && !isInside(dir, homeDir(env)));
  if (chosen) return path.resolve(chosen);
  const id = (env.CLAUDE_CONFIG_DIR && env.CLAUDE_CODE_PROJECT_DIR_NAME) || folderId(launchDir);
  return path.join(config, "projects", id, "memory");
}
