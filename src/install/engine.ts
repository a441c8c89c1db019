// The part of the install that all projects share: the two bundles, and the launchers that find Node for them.
import fs from "node:fs";
import path from "node:path";
import launcher from "../../templates/launcher.sh?raw";
import { ifExists, removeFile, writeAtomic } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import { fill } from "../base/template.ts";
import { configDir } from "../claude/folders.ts";
import { engineDir, shellQuote } from "../project/command.ts";
import { HOOKS } from "./hook-commands.ts";

const BUNDLED = ["cwm.cjs", "hook.cjs", "THIRD-PARTY-NOTICES.txt"];
const EXECUTABLE = 0o755;

export function launcherPath(env: Env, name: string): string {
  return path.join(configDir(env), "hooks", `cwm-${name}`);
}

function engineFiles(scriptsDir: string, env: Env): { file: string; content: () => Buffer; mode?: number }[] {
  const script = (file: string, program: string) => {
    const text = fill(launcher, { engine: shellQuote(scriptsDir), node: shellQuote(process.execPath), program });
    return { file, content: () => Buffer.from(text), mode: EXECUTABLE };
  };
  return [
    ...BUNDLED.map((name) => ({
      file: path.join(scriptsDir, name),
      content: () => fs.readFileSync(path.join(engineDir(), name)),
    })),
    script(path.join(scriptsDir, "cwm"), "cwm.cjs"),
    ...HOOKS.map(({ name }) => script(launcherPath(env, name), `hook.cjs ${name}`)),
  ];
}

/** Returns the files that changed. Each bundle is one file, put in place by a rename, so a running worker is unharmed. */
export function installEngine(scriptsDir: string, env: Env): string[] {
  return engineFiles(scriptsDir, env).flatMap(({ file, content, mode }) => {
    const bytes = content();
    const runnable = (): boolean => !mode || process.platform === "win32" || (fs.statSync(file).mode & 0o100) !== 0;
    if (ifExists(() => fs.readFileSync(file))?.equals(bytes) && runnable()) return [];
    writeAtomic(file, bytes, mode);
    return file;
  });
}

/** The state stays. */
export function removeEngine(scriptsDir: string, env: Env): string[] {
  const files = engineFiles(scriptsDir, env)
    .map(({ file }) => file)
    .filter((file) => fs.existsSync(file));
  for (const file of files) removeFile(file);
  return files;
}
