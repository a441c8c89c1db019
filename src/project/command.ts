import fs from "node:fs";
import path from "node:path";
import type { Env } from "../base/process.ts";
import { configDir } from "../claude/folders.ts";
import type { Location } from "./root.ts";

/** The folder of the running bundle, which holds all of the engine. */
export const engineDir = (): string => __dirname;

export function launcherPath(env: Env, hook: string): string {
  return path.join(configDir(env), "hooks", `cwm-${hook}`);
}

export function shellQuote(word: string): string {
  return /^[\w/.:@%+=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** How a shell runs cwm: the installed executable, or where there is none, this bundle. */
export function commandFor({ scriptsDir }: Location): string {
  const installed = path.join(scriptsDir, "cwm");
  return fs.existsSync(installed) ? shellQuote(installed) : `node ${shellQuote(path.join(engineDir(), "cwm.cjs"))}`;
}
