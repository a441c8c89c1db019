// The part of the install that all projects share: the bundles, and the launchers that find Node for them.
import fs from "node:fs";
import path from "node:path";
import launcher from "../../../templates/launcher.sh?raw";
import { FIRST_HOOKS } from "../../agents/claude/host.ts";
import { configDir } from "../../agents/claude/settings.ts";
import {
  ifExists,
  isFile,
  isInside,
  readTextIfThere,
  relativePath,
  removeFile,
  writeAtomic,
} from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { fill } from "../../base/template.ts";
import { engineDir, launcherPath, shellQuote } from "../../project/command.ts";

const BUNDLED = ["cwm.cjs", "parser.cjs", "hook.cjs", "THIRD-PARTY-NOTICES.txt"];
const EXECUTABLE = 0o755;

type EngineFile = { file: string; content: () => Buffer; mode?: number };

/** In the order of writing: each file comes after those that it needs. */
function engineFiles(scriptsDir: string, env: Env): EngineFile[] {
  const bundled = (name: string): Buffer => fs.readFileSync(path.join(engineDir(), name));
  const script = (file: string, program: string): EngineFile => ({
    file,
    content: () => Buffer.from(launcherText(file, program, scriptsDir, env)),
    mode: EXECUTABLE,
  });
  return [
    ...BUNDLED.map((name) => ({ file: path.join(scriptsDir, name), content: () => bundled(name) })),
    script(path.join(scriptsDir, "cwm"), "cwm.cjs"),
    script(launcherPath(env, "hook"), "hook.cjs"),
    ...FIRST_HOOKS.map((name) => script(launcherPath(env, name), `hook.cjs ${name}`)),
  ];
}

function launcherText(file: string, program: string, scriptsDir: string, env: Env): string {
  const old = readTextIfThere(file);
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
  const outdated = engineFiles(scriptsDir, env).filter(({ file, content, mode }) => {
    const isSame = ifExists(() => fs.readFileSync(file))?.equals(content());
    return !isSame || (mode !== undefined && !isRunnable(file));
  });
  for (const { file, content, mode } of outdated) writeAtomic(file, content(), mode);
  return outdated.map(({ file }) => file);
}

const isRunnable = (file: string): boolean => process.platform === "win32" || (fs.statSync(file).mode & 0o100) !== 0;

/** What is wrong with the installed files, if anything. */
export function findEngineFault(scriptsDir: string, env: Env): string | undefined {
  for (const { file, mode } of engineFiles(scriptsDir, env)) {
    if (!fs.existsSync(file)) return `${file} is missing.`;
    if (mode && !isRunnable(file)) return `${file} is not executable.`;
  }
}

/** The state stays. */
export function removeEngine(scriptsDir: string, env: Env): string[] {
  const files = engineFiles(scriptsDir, env)
    .map(({ file }) => file)
    .filter(isFile);
  for (const file of files) removeFile(file);
  return files;
}
