// Runs a client under a deadline. Neither it nor a child of it outlives the run, or this process.

import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { normalizeSpawnCommand } from "tinyexec";
import { listNames } from "../base/files.ts";
import { isRunning, processSpace } from "../base/process.ts";
import { type Client, type ClientRun, type Failed, quoteClient } from "./model.ts";

const MAX_OUTPUT_CHARS = 16_000_000;
const IS_WINDOWS = process.platform === "win32";

/**
 * Leaves a watcher in its process group, and then becomes the client. The watcher waits on a pipe from this process.
 * However this process ends, even by SIGKILL, the pipe closes and the watcher ends the group. As the watcher is there
 * before the client, no moment is unguarded.
 */
const GUARD = '(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';
/**
 * On Windows a process's children end with it, but not theirs, such as the client behind a .cmd shim. So this stands
 * between the two, outlives this process, and ends the shim's whole tree.
 */
const SHIM_GUARD = `
const { spawn, spawnSync } = require("node:child_process");
const [command, ...args] = JSON.parse(process.argv[1]);
const shim = spawn(command, args, { windowsHide: true, windowsVerbatimArguments: true });
process.stdin.pipe(shim.stdin.on("error", () => {}));
for (const name of ["stdout", "stderr"]) shim[name].on("data", (bytes) => process[name].write(bytes));
shim.on("close", (code) => process.exit(code));
process.on("exit", () => shim.exitCode ?? spawnSync("taskkill", ["/pid", shim.pid, "/T", "/F"], { windowsHide: true }));
process.on("disconnect", () => process.exit(1));
if (!process.connected) process.exit(1);`;
/** A shell's exit codes for a program that it may not run, or cannot find. */
const NOT_STARTED = [126, 127];

export function runClient(client: Client, args: string[], input = ""): Promise<ClientRun> {
  const child = startClient(client, args);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text: string) => {
      if (output[name].length < MAX_OUTPUT_CHARS) output[name] += text;
    });
  }
  // A client that fails at once closes its input; its output says why.
  child.stdin?.on("error", () => {}).end(input);

  return new Promise((resolve) => {
    const finish = (code: number | null, failure?: Failed): void => {
      clearTimeout(deadline);
      resolve({ ...output, code, failure });
    };
    const fail = (cause: string, timedOut = false): void => {
      killTree(child);
      for (const stream of child.stdio) stream?.destroy();
      finish(null, { kind: "outage", cause, timedOut, needsPerson: !timedOut });
    };
    const late = `timed out after ${client.timeoutSeconds} s (CWM_MODEL_TIMEOUT_SECONDS) and was ended.`;
    const deadline = setTimeout(fail, client.timeoutSeconds * 1000, `${path.basename(client.program)} ${late}`, true);
    const failToStart = (reason: string): void =>
      fail(`${client.program} could not be started: ${quoteClient(reason)}.`);
    child.on("error", (error) => failToStart(error.message));
    child.on("exit", () => killTree(child));
    child.on("close", (code) => (NOT_STARTED.includes(code ?? 0) ? failToStart(output.stderr) : finish(code)));
  });
}

/** Lends a folder for one run's files, which may hold a key. What a killed process left is removed first. */
export async function withRunFolder<T>({ dir }: Client, run: (folder: string) => Promise<T>): Promise<T> {
  const remove = (folder: string): void => fs.rmSync(folder, { recursive: true, force: true });
  for (const name of listNames(dir)) {
    const [, space, pid] = /^run-(\d+)-(\d+)-/.exec(name) ?? [];
    if (space === processSpace() && !isRunning(Number(pid))) remove(path.join(dir, name));
  }
  const folder = fs.mkdtempSync(path.join(dir, `run-${processSpace()}-${process.pid}-`));
  return run(folder).finally(() => remove(folder));
}

function startClient({ program, dir, env }: Client, args: string[]): ChildProcess {
  // Our hooks leave at once under this variable, should a client run them in spite of its flags.
  const options = { cwd: dir, env: { ...env, CWM_IN_MODEL_CALL: "1" }, windowsHide: true };
  if (IS_WINDOWS) {
    const line = normalizeSpawnCommand(program, args, options);
    if (!line.options.windowsVerbatimArguments) return spawn(line.command, line.args, line.options);
    const guarded = ["-e", SHIM_GUARD, JSON.stringify([line.command, ...line.args])];
    return spawn(process.execPath, guarded, { ...options, detached: true, stdio: ["pipe", "pipe", "pipe", "ipc"] });
  }
  // A client that npm installed may be a script, which needs a Node on PATH.
  const PATH = [env.PATH, path.dirname(process.execPath)].filter(Boolean).join(":");
  // Detached, it has a process group of its own, so that its children can be ended with it.
  const stdio: StdioOptions = ["pipe", "pipe", "pipe", "pipe"];
  return spawn("/bin/sh", ["-c", GUARD, "sh", program, ...args], {
    ...options,
    env: { ...options.env, PATH },
    detached: true,
    stdio,
  });
}

function killTree({ pid, exitCode }: ChildProcess): void {
  if (pid === undefined) return;
  if (IS_WINDOWS) {
    if (exitCode === null) spawn("taskkill", ["/pid", String(pid), "/T", "/F"], { windowsHide: true });
    return;
  }
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // The group has already gone.
  }
}
