// Each way to install, outside the checkout, followed by the main loop on the real client.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { findProgram } from "../../src/base/process.ts";
import { REPO } from "../support/paths.ts";
import { times } from "../support/quick.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, DIST, run, scratchDir, until } from "../support/world.ts";

const SLOW = { timeout: 400_000 };
const SCRIPT = fs.readFileSync(path.join(REPO, "install.sh"), "utf8");
const NPM = findProgram("npm", process.env);
const PLUGIN = "wiki-memory@cwm";
/** npm keeps this machine's registry and download cache, so that a test fetches nothing twice. */
const npmEnv = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /proxy$|_CA_CERTS$/i.test(name))),
  npm_config_prefer_offline: "true",
  npm_config_update_notifier: "false",
};
let repository;
let tarball;

beforeAll(() => {
  for (const key of ["registry", "cache", "userconfig"]) {
    npmEnv[`npm_config_${key}`] = execFileSync(NPM, ["config", "get", key], { encoding: "utf8" }).trim();
  }
  const dir = scratchDir();
  repository = path.join(dir, "source");
  const outside = (file) => !/(^|[\\/])(node_modules|dist|test|\.git)$/.test(path.relative(REPO, file));
  fs.cpSync(REPO, repository, { recursive: true, filter: outside });
  const env = { PATH: process.env.PATH, HOME: dir, GIT_CONFIG_NOSYSTEM: "1", ...npmEnv };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: repository,
      env,
      stdio: "pipe",
    });
  git("init");
  git("add", "-A");
  git("commit", "-m", "Source");
  const args = ["pack", "--silent", `git+${pathToFileURL(repository)}`];
  tarball = path.join(dir, execFileSync(NPM, args, { cwd: dir, env, encoding: "utf8" }).trim());
}, SLOW.timeout);

async function createMachine() {
  const world = await createWorld({
    realClient: true,
    init: false,
    name: "my shop",
    env: { CWM_COMPILE_AFTER_HOUR: "0" },
  });
  for (const name of ["npm", "npx"]) fs.symlinkSync(findProgram(name, process.env), path.join(world.env.PATH, name));
  world.sh = (command, args, options) =>
    run(command, args, { cwd: world.base, ...options, env: { ...world.env, ...npmEnv, ...options?.env } });
  return world;
}

function expectSuccess({ code, stdout, stderr }) {
  expect(code, stdout + stderr).toBe(0);
}

/** The fact is logged once and compiled once, and the next session is told once. */
async function expectLoop(world, options = undefined) {
  const fact = `the limit is ${world.api.requests.length} tries`;
  for (const prompt of [`FACT: ${fact}`, "Hello"]) {
    expectSuccess(await world.claude(["-p", prompt], options));
    await world.waitForWorker();
  }
  const told = JSON.stringify(world.api.of("chat").at(-1).body);
  const sent = world.api.of("flush").filter(({ text }) => text.includes(fact));
  expect([sent.length, times(world.logs(), fact), times(told, fact)]).toEqual([1, 1, 1]);
  expect(world.read("knowledge/concepts/facts.md")).toContain(fact);
  return told;
}

test("install.sh from a clone, which may then go", SLOW, async () => {
  const world = await createMachine();
  const clone = path.join(world.base, "a clone");
  world.git(["clone", "-q", repository, clone]);
  expectSuccess(await world.sh("./install.sh", ["../my shop"], { cwd: clone }));
  fs.rmSync(clone, { recursive: true });
  await expectLoop(world);
  expectSuccess(await world.sh(path.join(world.home, ".claude/memory-scripts/cwm"), ["doctor"], { cwd: world.root }));
});

test.each(["git URL", "tarball"])("install.sh piped to bash, from a %s", SLOW, async (kind) => {
  const world = await createMachine();
  const source = kind === "tarball" ? tarball : pathToFileURL(repository).href;
  expectSuccess(await world.sh("bash", ["-s", "--", "--from", source], { cwd: world.root, input: SCRIPT }));
  expect(fs.readdirSync(world.base).filter((name) => name.startsWith("tmp."))).toEqual([]);
  await expectLoop(world);
});

test("install.sh names what is wrong, and writes nothing", async () => {
  const world = await createMachine();
  const refusal = async (...args) => {
    const { code, stderr } = await world.sh("bash", ["-s", "--", ...args], { input: SCRIPT });
    return `${code} ${stderr}`;
  };
  expect(await refusal("my shop")).toMatch(/^2 .*needs a source/);
  expect(await refusal("--from")).toMatch(/^2 .*--from needs/);
  expect(await refusal("--agent")).toMatch(/^2 .*--agent needs/);
  expect(await refusal("--from", tarball, "nowhere")).toMatch(/^1 .*nowhere is not a folder/);
  expect(await refusal("--from", "my shop/README.md")).toMatch(/^1 .*is not a tarball/s);
  const node = path.join(world.env.PATH, "node");
  fs.rmSync(node);
  expect(await refusal("--from", tarball)).toMatch(/^1 .*Node was not found\. Install Node 20\.12/);
  fs.writeFileSync(node, "#!/bin/sh\necho v18.20.4\n", { mode: 0o755 });
  expect(await refusal("--from", tarball)).toMatch(/^1 .*Node v18\.20\.4 is too old/);
  expect(fs.readdirSync(world.home)).toEqual([".gitconfig"]);
});

test("the tarball is under 1 MB, has the notices, and its engine outlives the package", SLOW, async () => {
  const world = await createMachine();
  expect(fs.statSync(tarball).size).toBeLessThan(1_000_000);
  const prefix = path.join(world.base, "global");
  expectSuccess(await world.sh("npm", ["install", "--global", "--prefix", prefix, tarball]));
  expectSuccess(await world.sh(path.join(prefix, "bin/cwm"), ["init", "my shop"]));
  fs.rmSync(prefix, { recursive: true });
  const notices = world.read(path.join(world.home, ".claude/memory-scripts/THIRD-PARTY-NOTICES.txt"));
  for (const name of ["markdown-it", "d3-force", "zod"]) expect(notices).toMatch(new RegExp(`^${name} \\d`, "m"));
  await expectLoop(world);
});

test("npx from a git URL, whose cache may then go", SLOW, async () => {
  const world = await createMachine();
  const cache = path.join(world.base, "npm-cache");
  fs.mkdirSync(cache);
  fs.symlinkSync(path.join(npmEnv.npm_config_cache, "_cacache"), path.join(cache, "_cacache"));
  const args = ["--yes", "--allow-git=root", `git+${pathToFileURL(repository)}`, "init", "my shop"];
  expectSuccess(await world.sh("npx", args, { env: { npm_config_cache: cache } }));
  fs.rmSync(path.join(cache, "_npx"), { recursive: true });
  await expectLoop(world);
});

test("an update under a running worker breaks nothing", async () => {
  const world = await createWorld({ env: { CWM_COMPILE_AFTER_HOUR: "0" } });
  const { flush } = world.api.script;
  let updated = false;
  world.api.script.flush = async (request) => {
    await until(() => updated);
    return flush(request);
  };
  await world.hook("SessionEnd", createSession(world, ["FACT: the old worker finishes its job"]).payload);
  await until(() => world.api.of("flush").length > 0);
  const newer = path.join(world.base, "newer");
  fs.cpSync(DIST, newer, { recursive: true });
  for (const name of ["cwm.cjs", "hook.cjs"]) fs.appendFileSync(path.join(newer, name), "// newer\n");
  expectSuccess(
    await run(process.execPath, [path.join(newer, "cwm.cjs"), "init"], { cwd: world.root, env: world.env }),
  );
  updated = true;
  await world.waitForWorker();
  expect(world.read("knowledge/concepts/facts.md")).toContain("the old worker finishes its job");
  expect(world.read(path.join(world.home, ".claude/memory-scripts/hook.cjs"))).toContain("// newer");
  await expectLoop(world);
});

async function installPlugin(world, scope) {
  expectSuccess(await world.sh("tar", ["-xzf", tarball]));
  const dir = path.join(world.base, "package");
  for (const target of [dir, path.join(dir, ".claude-plugin/plugin.json")]) {
    expect((await world.claude(["plugin", "validate", target])).stdout).toMatch(/Validation passed/);
  }
  expectSuccess(await world.claude(["plugin", "marketplace", "add", dir]));
  expectSuccess(await world.claude(["plugin", "install", PLUGIN, "--scope", scope]));
}

test("as a plugin: alone, with its slash commands, and beside the settings' hooks", SLOW, async () => {
  const world = await createMachine();
  world.write({ "knowledge/index.md": "INDEX-MARK", "src/a.ts": "" });
  await installPlugin(world, "project");
  expect(times(await expectLoop(world), "INDEX-MARK")).toBe(1);
  expect((await world.json(["doctor"])).checks.filter(({ status }) => status !== "ok")).toEqual([]);
  await world.claude(["-p", "/flush-status"]);
  expect(world.api.of("chat").at(-1).text).toContain("Queued 0, parked 0");
  await world.waitForWorker();

  await world.json(["init"]);
  expect(times(await expectLoop(world), "INDEX-MARK")).toBe(1);
  // A teammate who has only the plugin: the settings' hook prints the index.
  await world.json(["uninstall", "--all", world.home]);
  expect(times(await expectLoop(world), "INDEX-MARK")).toBe(1);
  expectSuccess(await world.claude(["plugin", "uninstall", PLUGIN, "--scope", "project"]));
  expect(world.read(".claude/settings.json")).not.toContain(PLUGIN);
});

test(
  "a plugin for the user acts in a subfolder of a project that is set up, and in no other project",
  SLOW,
  async () => {
    const world = await createMachine();
    world.write({ "knowledge/index.md": "INDEX-MARK", "src/a.ts": "" });
    await installPlugin(world, "user");
    await world.claude(["-p", "FACT: nobody asked for this"]);
    expect(JSON.stringify(world.api.requests)).not.toContain("INDEX-MARK");
    await world.json(["init"]);
    fs.rmSync(path.join(world.root, ".claude/settings.local.json"));
    expect(times(await expectLoop(world, { cwd: path.join(world.root, "src") }), "INDEX-MARK")).toBe(1);
    expect(world.logs()).not.toContain("nobody asked");
  },
);

test("the plugin has the package's version", () => {
  const versionOf = (name) => JSON.parse(fs.readFileSync(path.join(REPO, name), "utf8")).version;
  expect(versionOf(".claude-plugin/plugin.json")).toBe(versionOf("package.json"));
});
