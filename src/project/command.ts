import fs from "node:fs";
import path from "node:path";
import { configDir } from "../agents/claude/settings.ts";
import { isInside, relativePath } from "../base/files.ts";
import { type Env, homeDir } from "../base/process.ts";

/** The folder of the running bundle, which holds all of the engine. */
export const engineDir = (): string => __dirname;

export function launcherPath(env: Env, hook: string): string {
  return path.join(configDir(env), "hooks", `cwm-${hook}`);
}

export function shellQuote(word: string): string {
  return /^[\w/.:@%+=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export type Installation = { scriptsDir: string; env: Env };

/** How a shell runs cwm: the installed executable, or where there is none, this bundle. */
export function commandFor(project: Installation): string {
  const isInstalled = fs.existsSync(path.join(project.scriptsDir, "cwm"));
  const isPowerShell = process.platform === "win32" && !project.env.MSYSTEM;
  if (isPowerShell) return powerShellCommand(isInstalled ? project.scriptsDir : engineDir());
  return isInstalled ? installedCommand(project) : `node ${shellQuote(path.join(engineDir(), "cwm.cjs"))}`;
}

/** The home folder is a tilde, because the client's rules for Bash cannot match a path with quotes or brackets. */
export function installedCommand({ scriptsDir, env }: Installation): string {
  const installed = path.join(scriptsDir, "cwm");
  const home = homeDir(env);
  return isInside(home, installed) ? `~/${shellQuote(relativePath(home, installed))}` : shellQuote(installed);
}

/** Never by cwm.cmd: cmd takes what follows an `&` in an argument for a command, and an allow rule would let it run. */
export function powerShellCommand(dir: string): string {
  return `node ${powerShellQuote(path.join(dir, "cwm.cjs").replaceAll(path.sep, "/"))}`;
}

export const powerShellQuote = (word: string): string => `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`;
