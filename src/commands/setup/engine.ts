// The part of the install that all projects share: the bundles, and the launchers that find Node for them.
import fs from "node:fs";
import path from "node:path";
import launcher from "../../../templates/launcher.sh?raw";
import { FIRST_HOOKS } from "../../agents/claude/host.ts";
import { configDir } from "../../agents/claude/settings.ts";
import { ifExists, isInside, readText, relativePath, removeFile, writeAtomic } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { fill } from "../../base/template.ts";
import { engineDir, launcherPath, shellQuote } from "../../project/command.ts";

const BUNDLED = ["cwm.cjs", "parser.cjs", "hook.cjs", "THIRD-PARTY-NOTICES.txt"];
/** Earlier releases installed these. Their launchers, which another config folder may still have, run the first. */
const OLD_START = "start.cjs";
const OLD_CACHE = "hook.cache";
const EXECUTABLE = 0o755;

type EngineFile = { file: string; content: () => Buffer; mode?: number };

/** In the order of writing: each file comes after those that it needs. */
function engineFiles(scriptsDir: string, env: Env): EngineFile[] {
  const bundled = (name: string): Buffer => fs.readFileSync(path.join(engineDir(), name));
  const oldStart = path.join(scriptsDir, OLD_START);
  const script = (file: string, program: string): EngineFile => ({
    file,
    content: () => Buffer.from(launcherText(file, program, scriptsDir, env)),
    mode: EXECUTABLE,
  });
  return [
    ...BUNDLED.map((name) => ({ file: path.join(scriptsDir, name), content: () => bundled(name) })),
    ...(fs.existsSync(oldStart)
      ? [{ file: oldStart, content: () => Buffer.from('require("../../app/setup/hook.cjs");\n') }]
      : []),
    script(path.join(scriptsDir, "cwm"), "cwm.cjs"),
    script(launcherPath(env, "hook"), "hook.cjs"),
    ...FIRST_HOOKS.map((name) => script(launcherPath(env, name), `hook.cjs ${name}`)),
  ];
}

function launcherText(file: string, program: string, scriptsDir: string, env: Env): string {
  const old = ifExists(() => readText(file)) ?? "";
  const oldValue = (name: string): string => new RegExp(`^${name}=(.*)`, "m").exec(old)?.[1] ?? "";
  const node = shellQuote(process.execPath);
  // The Node of the last init may be that of another home which shares this folder, and which must keep working.
  const otherNode = oldValue("node") === node ? oldValue("other_node") : oldValue("node");
  const engines = enginePlaces(file, scriptsDir, env).join(" ");
  return fill(launcher, { home: shellQuote(env.HOME ?? ""), node, otherNode, engines, scriptsDir: "$engine", program });
}

/** Shell words for where a launcher looks for the engine. One in the config folder moves with that folder. */
function enginePlaces(file: string, scriptsDir: string, env: Env): string[] {
  if (!isInside(configDir(env), scriptsDir)) return [shellQuote(scriptsDir)];
  const below = shellQuote(relativePath(configDir(env), scriptsDir));
  const fromHere = path.dirname(file) === scriptsDir ? `"\${self%/*}"` : `"\${self%/hooks/*}"/${below}`;
  return [fromHere, shellQuote(scriptsDir), `"\${CLAUDE_CONFIG_DIR:-$HOME/.claude}"/${below}`];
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
  removeFile(path.join(scriptsDir, OLD_CACHE));
  return changed;
}

/** Where another build is installed, the files that release 0.1.0 did not have are not missed. */
export function findMissingFiles(scriptsDir: string, env: Env): string[] {
  const bundleIn = (dir: string): Buffer | undefined => ifExists(() => fs.readFileSync(path.join(dir, "cwm.cjs")));
  const isThisBuild = bundleIn(scriptsDir)?.equals(bundleIn(engineDir()) ?? Buffer.of());
  const newer = isThisBuild ? [] : [path.join(scriptsDir, "parser.cjs"), launcherPath(env, "hook")];
  return engineFiles(scriptsDir, env).flatMap(({ file }) => (newer.includes(file) || fs.existsSync(file) ? [] : file));
}

/** The state stays. */
export function removeEngine(scriptsDir: string, env: Env): string[] {
  const current = engineFiles(scriptsDir, env).map(({ file }) => file);
  const files = [...current, path.join(scriptsDir, OLD_CACHE)].filter((file) => fs.existsSync(file));
  for (const file of files) removeFile(file);
  return files;
}
