// The part of the install that all projects share: the bundles, and the launchers that find Node for them.
import fs from "node:fs";
import path from "node:path";
import greet from "../../../templates/greeting/greet.sh?raw";
import batchLauncher from "../../../templates/launcher.cmd?raw";
import launcher from "../../../templates/launcher.sh?raw";
import { configDir } from "../../agents/claude/settings.ts";
import {
  ifExists,
  isFile,
  isInside,
  readIfThere,
  readTextIfThere,
  relativePath,
  removeFile,
  writeAtomic,
} from "../../base/files.ts";
import { type Env, homeDir } from "../../base/process.ts";
import { fill } from "../../base/text.ts";
import { engineDir, launcherPath, shellQuote } from "../../project/command.ts";

const BUNDLED = ["cwm.cjs", "parser.cjs", "shell-code.cjs", "hook-code.cjs", "hook.cjs", "THIRD-PARTY-NOTICES.txt"];
/** The commands of earlier releases call a launcher of its own for each of these. */
const RELEASED_LAUNCHERS = ["session-start", "session-end", "pre-compact"];
const EXECUTABLE = 0o755;
const IS_WINDOWS = process.platform === "win32";

type EngineFile = { file: string; content: () => Buffer; mode?: number };

/** In the order of writing: each file comes after those that it needs. */
function engineFiles(scriptsDir: string, env: Env): EngineFile[] {
  const bundled = (name: string): Buffer => fs.readFileSync(path.join(engineDir(), name));
  const scriptOf =
    (textOf: typeof launcherText) =>
    (file: string, program: string): EngineFile => ({
      file,
      content: () => Buffer.from(textOf(file, program, scriptsDir, env)),
      mode: EXECUTABLE,
    });
  const [script, batch] = [scriptOf(launcherText), scriptOf(IS_WINDOWS ? batchText : forwarderText)];
  return [
    ...BUNDLED.map((name) => ({ file: path.join(scriptsDir, name), content: () => bundled(name) })),
    { file: path.join(scriptsDir, "greet.sh"), content: () => Buffer.from(greet) },
    script(path.join(scriptsDir, "cwm"), "cwm.cjs"),
    ...(IS_WINDOWS ? [batch(path.join(scriptsDir, "cwm.cmd"), "cwm.cjs")] : []),
    script(launcherPath(env, "hook"), "hook.cjs"),
    batch(launcherPath(env, "hook.cmd"), "hook.cjs"),
    ...RELEASED_LAUNCHERS.map((name) => script(launcherPath(env, name), `hook.cjs ${name}`)),
  ];
}

/** For cmd and PowerShell. By default Windows runs no .ps1 file. */
function batchText(file: string, program: string, scriptsDir: string, env: Env): string {
  const from = (dir: string, variable: string, target: string): string =>
    isInside(dir, target) ? variable + path.relative(dir, target).replaceAll("%", "%%") : target.replaceAll("%", "%%");
  const engine = path.dirname(file) === scriptsDir ? "%~dp0." : from(configDir(env), "%~dp0..\\", scriptsDir);
  const node = from(homeDir(env), "%USERPROFILE%\\", process.execPath);
  // cmd reads the file in the console's code page. Variables keep most other letters out of it.
  const codePage = /[^ -~]/.test(engine + node) ? "\nchcp 65001 <nul >nul" : "";
  const quiet = program === "hook.cjs" ? " 2>nul" : "";
  return fill(batchLauncher, { engine, node, codePage, program, quiet }).replaceAll("\n", "\r\n");
}

/** PowerShell calls the .cmd file on every system. One that Windows wrote stays, as a container may share the folder. */
function forwarderText(file: string): string {
  const old = readIfThere(file);
  return old.startsWith("@echo off") ? old : `#!/bin/sh\nexec "\${0%.cmd}" "$@" 2>/dev/null\n`;
}

function launcherText(file: string, program: string, scriptsDir: string, env: Env): string {
  const old = readTextIfThere(file);
  const oldValue = (name: string): string => new RegExp(`^${name}=(.*)`, "m").exec(old)?.[1] ?? "";
  const node = shellQuote(process.execPath.replaceAll(path.sep, "/"));
  // The Node of the last init may be that of another home which shares this folder, and which must keep working.
  const otherNode = oldValue("node") === node ? oldValue("other_node") : oldValue("node");
  const engines = enginePlaces(file, scriptsDir, env).join(" ");
  // Git Bash spells the home in a way of its own, and no other system has a Node at a path with a drive.
  const home = IS_WINDOWS ? '"$HOME"' : shellQuote(env.HOME ?? "");
  return fill(launcher, { home, node, otherNode, engines, scriptsDir: "$engine", program });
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

const isRunnable = (file: string): boolean => IS_WINDOWS || (fs.statSync(file).mode & 0o100) !== 0;

/** What is wrong with the installed files, if anything. */
export function findEngineFault(scriptsDir: string, env: Env): string | undefined {
  for (const { file, mode } of engineFiles(scriptsDir, env)) {
    if (!fs.existsSync(file)) return `${file} is missing.`;
    if (mode && !isRunnable(file)) return `${file} is not executable.`;
  }
}

/** The state stays. */
export function removeEngine(scriptsDir: string, env: Env): string[] {
  const caches = ["hook.cache", "shell.cache"].map((name) => path.join(scriptsDir, name));
  const files = [...engineFiles(scriptsDir, env).map(({ file }) => file), ...caches].filter(isFile);
  for (const file of files) removeFile(file);
  return files;
}
