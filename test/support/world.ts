// A scratch machine: a home, a git project, the built engine, the pinned client and a scripted API.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { findProgram } from "../../src/base/process.ts";
import { listJobs } from "../../src/learn/capture/session-records.ts";
import { findProject } from "../../src/open-project.ts";
import { isLocked } from "../../src/project/lock.ts";
import { startApi } from "./api.ts";
import { runInProcess } from "./in-process.ts";
import { findClient } from "./paths.ts";
import { API_KEY, startStandIn } from "./stand-in.ts";

export const DIST = path.join(process.env.TEST_SCRATCH, "dist");
const TOOLS = "sh bash git cat head env sleep dirname basename mkdir mktemp rm tar gzip sed grep uname ls cp".split(
  " ",
);

export function scratchDir() {
  return fs.mkdtempSync(path.join(process.env.TEST_SCRATCH, "w-"));
}

export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  }
}

/** Path to text for every wanted file below a folder, `.git` aside. */
export function readTree(dir, wanted = /./) {
  const names = fs.existsSync(dir) ? fs.readdirSync(dir, { recursive: true }).sort() : [];
  const files = names.filter(
    (name) => wanted.test(name) && !/(^|[\\/])\.git([\\/]|$)/.test(name) && fs.lstatSync(path.join(dir, name)).isFile(),
  );
  return Object.fromEntries(
    files.map((name) => [name.replaceAll(path.sep, "/"), fs.readFileSync(path.join(dir, name), "utf8")]),
  );
}

export function run(command, args, { input = "", onSpawn, ...options }) {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, options);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output }));
    onSpawn?.(child);
  });
}

/** A process is started only for what needs its own: a hook, a kill, a preloaded fault, another user or time zone. */
function runCli(args, options) {
  const file = path.join(DIST, "cwm.cjs");
  const { cwd: _cwd, input: _input, env, ...forProcess } = options;
  const needsProcess =
    args[0] === "hook" || Object.keys(forProcess).length > 0 || env.NODE_OPTIONS || env.TZ !== process.env.TZ;
  return needsProcess ? run(process.execPath, [file, ...args], options) : runInProcess(file, args, options);
}

export async function until(condition, what = "a condition") {
  for (const deadline = Date.now() + 100_000; Date.now() < deadline; await sleep(25)) if (await condition()) return;
  throw new Error(`Gave up waiting for ${what}`);
}

/** A PATH of chosen tools alone, so that no `claude` of this machine can be found. */
function makePath(dir) {
  if (process.platform === "win32")
    return [process.execPath, findProgram("git", process.env)].map(path.dirname).join(";");
  fs.mkdirSync(dir);
  fs.symlinkSync(process.execPath, path.join(dir, "node"));
  for (const name of TOOLS) fs.symlinkSync(findProgram(name, process.env), path.join(dir, name));
  return dir;
}

/**
 * Options: `files` for the project, `env`, `init` (false, or its flags), `git` (false for none), `name`, `homeName`,
 * and `realClient`, which gives cwm's own model calls to the pinned client and not to its stand-in.
 */
export async function createWorld({
  files = {},
  env: extra = {},
  init = [],
  git = true,
  name = "shop",
  homeName = "home",
  realClient = false,
} = {}) {
  const base = scratchDir();
  const [home, root] = [homeName, name].map((each) => path.join(base, each));
  const api = await startApi();
  const standIn = realClient ? undefined : await startStandIn(api, base);
  writeFiles(home, { ".gitconfig": "[user]\nname = Dev One\nemail = one@example.com\n[init]\ndefaultBranch = main\n" });
  writeFiles(root, { "README.md": "# Shop\n", ...files });
  const env = {
    PATH: makePath(path.join(base, "bin")),
    HOME: home,
    TMPDIR: base,
    TZ: "UTC",
    GIT_CONFIG_NOSYSTEM: "1",
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: api.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    CWM_CLAUDE_BIN: standIn?.program ?? findClient(),
    // Never by the clock, so that a test gives the same result at any hour.
    CWM_COMPILE_AFTER_HOUR: "24",
    ...extra,
  };
  const optionsOf = (options = {}) => ({ cwd: root, ...options, env: { ...env, ...options.env } });
  const world = {
    base,
    home,
    root,
    env,
    api,
    project: (dir = root) => findProject(dir, env),
    write: (more, dir = root) => writeFiles(dir, more),
    read: (file) => fs.readFileSync(path.resolve(root, file), "utf8"),
    exists: (file) => fs.existsSync(path.resolve(root, file)),
    /** All the logs' text. */
    logs: (dir = root) => Object.values(readTree(path.join(dir, "daily"), /^\d.*(?<!raw)\.md$/)).join("\n"),
    git: (args, options) => execFileSync("git", args, { ...optionsOf(options), encoding: "utf8", stdio: "pipe" }),
    commit(message = "Work", options = undefined) {
      world.git(["add", "-A"], options);
      world.git(["commit", "-qm", message, "--allow-empty"], options);
      return world.git(["rev-parse", "HEAD"], options).trim();
    },
    /** Runs the built CLI: `{ code, stdout, stderr }`. Options: `cwd`, `env`, `input`, `onSpawn`. */
    cwm: (args, options) => runCli(args, optionsOf(options)),
    /** As `cwm`, but it must succeed, and gives the parsed `--json` result. */
    async json([command, ...args], options = undefined) {
      const { code, stdout, stderr } = await world.cwm([command, "--json", ...args], options);
      expect(code, stderr + stdout).toBe(0);
      return JSON.parse(stdout);
    },
    /** Runs the pinned client. */
    claude: (args, options) => run(findClient(), args, optionsOf(options)),
    /** Runs a hook through the command that `init` put in the settings, as the client would. */
    hook(event, payload = {}, options = {}) {
      const { hooks } = JSON.parse(world.read(".claude/settings.local.json"));
      const { command } = hooks[event].at(-1).hooks[0];
      const withDir = { ...options, env: { CLAUDE_PROJECT_DIR: options.cwd ?? root, ...options.env } };
      return run("sh", ["-c", command], {
        ...optionsOf(withDir),
        input: JSON.stringify({ hook_event_name: event, ...payload }),
      });
    },
    /** SessionStart's `{ context, message }`. */
    async start(payload = { session_id: randomUUID() }, options = undefined) {
      const output = JSON.parse((await world.hook("SessionStart", payload, options)).stdout);
      return { context: output.hookSpecificOutput?.additionalContext, message: output.systemMessage };
    },
    /** Waits until the worker has taken every job and left. */
    waitForWorker(dir = root) {
      const project = world.project(dir);
      return until(() => listJobs(project).length === 0 && !isLocked(project, "worker"), "the worker");
    },
    async end(session, options = undefined) {
      await world.hook("SessionEnd", session.payload, options);
      await world.waitForWorker();
    },
  };
  onTestFinished(api.close);
  if (standIn) onTestFinished(standIn.close);
  if (git) {
    world.git(["init", "-q"]);
    world.commit("Start");
  }
  if (init) await world.json(["init", ...init]);
  return world;
}
