// The part of the install that all projects share: the bundles, and the launchers that find Node for them.
import fs from "node:fs";
import path from "node:path";
import launcher from "../../../templates/launcher.sh?raw";
import { ifExists, removeFile, writeAtomic } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { fill } from "../../base/template.ts";
import { engineDir, launcherPath, shellQuote } from "../../project/command.ts";
import { HOOKS } from "./hook-commands.ts";

const BUNDLED = ["cwm.cjs", "hook.cjs", "THIRD-PARTY-NOTICES.txt"];
/** Earlier releases installed these. */
const OBSOLETE = ["start.cjs", "hook.cache"];
const EXECUTABLE = 0o755;

type EngineFile = { file: string; content: () => Buffer; mode?: number };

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
    script(path.join(scriptsDir, "cwm"), "cwm.cjs"),
    ...HOOKS.map(({ name }) => script(launcherPath(env, name), `hook.cjs ${name}`)),
  ];
}

/** Returns the files that changed. Each bundle is one file, put in place by a rename, so a running worker is unharmed. */
export function installEngine(scriptsDir: string, env: Env): string[] {
  const changed = engineFiles(scriptsDir, env).flatMap(({ file, content, mode }) => {
    const old = ifExists(() => fs.readFileSync(file));
    const bytes = content();
    const runnable = (): boolean => !mode || process.platform === "win32" || (fs.statSync(file).mode & 0o100) !== 0;
    if (old?.equals(bytes) && runnable()) return [];
    writeAtomic(file, bytes, mode);
    return file;
  });
  for (const name of OBSOLETE) removeFile(path.join(scriptsDir, name));
  return changed;
}

export function findMissingFiles(scriptsDir: string, env: Env): string[] {
  return engineFiles(scriptsDir, env).flatMap(({ file }) => (fs.existsSync(file) ? [] : file));
}

/** The state stays. */
export function removeEngine(scriptsDir: string, env: Env): string[] {
  const current = engineFiles(scriptsDir, env).map(({ file }) => file);
  const files = [...current, ...OBSOLETE.map((name) => path.join(scriptsDir, name))].filter((file) =>
    fs.existsSync(file),
  );
  for (const file of files) removeFile(file);
  return files;
}
