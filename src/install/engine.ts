// The part of the install that all projects share: the bundles, and the launchers that find Node for them.
import fs from "node:fs";
import path from "node:path";
import launcher from "../../templates/launcher.sh?raw";
import { ifExists, removeFile, writeAtomic } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import { fill } from "../base/template.ts";
import { engineDir, launcherPath, shellQuote } from "../project/command.ts";
import { compileHooks } from "./hook-cache.ts";
import { HOOKS } from "./hook-commands.ts";

const BUNDLED = ["cwm.cjs", "hook.cjs", "start.cjs", "THIRD-PARTY-NOTICES.txt"];
const EXECUTABLE = 0o755;

/** `content` is given the file's present bytes. */
type EngineFile = { file: string; content: (old: Buffer | undefined) => Buffer; mode?: number };

/** In the order of writing: each file comes after those that it needs. */
function engineFiles(scriptsDir: string, env: Env): EngineFile[] {
  const bundled = (name: string): Buffer => fs.readFileSync(path.join(engineDir(), name));
  const script = (file: string, program: string): EngineFile => {
    const engine = shellQuote(scriptsDir);
    const text = fill(launcher, { engine, scriptsDir: engine, node: shellQuote(process.execPath), program });
    return { file, content: () => Buffer.from(text), mode: EXECUTABLE };
  };
  return [
    ...BUNDLED.map((name) => ({ file: path.join(scriptsDir, name), content: () => bundled(name) })),
    { file: path.join(scriptsDir, "hook.cache"), content: (old) => compileHooks(bundled("hook.cjs"), old) },
    script(path.join(scriptsDir, "cwm"), "cwm.cjs"),
    ...HOOKS.map(({ name }) => script(launcherPath(env, name), `start.cjs ${name}`)),
  ];
}

/** Returns the files that changed. Each bundle is one file, put in place by a rename, so a running worker is unharmed. */
export function installEngine(scriptsDir: string, env: Env): string[] {
  return engineFiles(scriptsDir, env).flatMap(({ file, content, mode }) => {
    const old = ifExists(() => fs.readFileSync(file));
    const bytes = content(old);
    const runnable = (): boolean => !mode || process.platform === "win32" || (fs.statSync(file).mode & 0o100) !== 0;
    if (old?.equals(bytes) && runnable()) return [];
    writeAtomic(file, bytes, mode);
    return file;
  });
}

export function findMissingFiles(scriptsDir: string, env: Env): string[] {
  return engineFiles(scriptsDir, env).flatMap(({ file }) => (fs.existsSync(file) ? [] : file));
}

/** The state stays. */
export function removeEngine(scriptsDir: string, env: Env): string[] {
  const files = engineFiles(scriptsDir, env)
    .map(({ file }) => file)
    .filter((file) => fs.existsSync(file));
  for (const file of files) removeFile(file);
  return files;
}
