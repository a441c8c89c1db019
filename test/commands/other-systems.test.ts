// What matters on Windows and macOS, as far as Linux can show it. test/windows/ runs under Wine.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { HOSTS } from "../../src/agents/table.ts";
import { resolveToolPath } from "../../src/agents/tool-path.ts";
import { hookShell } from "../../src/commands/setup/shells.ts";
import { whyNotPortable } from "../../src/wiki/layout.ts";
import { fileNotes } from "../support/api.ts";
import { AS_WINDOWS, addPowerShell, OFFLINE, POWERSHELL } from "../support/hooks.ts";
import { REPO } from "../support/paths.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree, scratchDir, writeFiles } from "../support/world.ts";

const DB = "knowledge/concepts/DB.md";
const FILES = { [DB]: "# DB\n\nPostgres holds the orders.\n", "knowledge/index.md": "[DB](concepts/DB.md)\n" };
const wikiOf = (world) => readTree(path.join(world.root, "knowledge"));

function pretendWindows() {
  const spy = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => spy.mockRestore());
}

describe("names that Windows cannot check out", () => {
  test("a device's name is refused in any case, folder and extension", () => {
    const device = fc.mixedCase(fc.constantFrom("con", "prn", "aux", "nul", "com1", "lpt9", "com²", "conin$"));
    fc.assert(
      fc.property(device, fc.constantFrom(".md", ".old.md", " .md", "/a.md"), (name, rest) => {
        expect(whyNotPortable(`concepts/${name}${rest}`)).toContain("reserves");
      }),
    );
  });

  test.each(["auxiliary.md", "com10.md", "my-aux.md", "a.nul.md", "v1.2/Заказы.md"])("%s is fine", (name) => {
    expect(whyNotPortable(name)).toBeUndefined();
  });

  test.each(["concepts/aux", "NUL/a", "v1./a", "ops /a", "what?"])("mv refuses %j", async (name) => {
    const world = await createWorld({ files: FILES, init: false });
    expect(await world.cwm(["mv", "DB", name])).toMatchObject({ code: 1, stderr: expect.stringContaining("Windows") });
  });

  test.each(["concepts/aux.md", "v1./a.md"])("compile sends the name %s back, and takes the next", async (name) => {
    const world = await createWorld();
    await world.json(["note", "Refunds never retry."]);
    const names = [name];
    world.api.script.compile = (request) => fileNotes(request, names.shift());
    await world.json(["compile"]);
    expect(world.api.of("compile")[1].text).toMatch(/Windows .* Choose another name/);
    expect(Object.keys(wikiOf(world)).filter((each) => each.includes("/"))).toEqual(["concepts/facts.md"]);
  });

  test("lint warns of one that exists, in a pull request too, and mv mends it", async () => {
    const world = await createWorld({ files: FILES, init: false });
    world.write({ "knowledge/concepts/aux.md": "# Aux\n", "knowledge/v1./a.md": "# A\n" });
    world.commit();
    const named = async (...flags) =>
      (await world.json(["lint", ...flags])).findings.flatMap((each) => (each.rule === "file-name" ? each.path : []));
    expect(await named("--since", "HEAD~")).toEqual(["knowledge/concepts/aux.md", "knowledge/v1./a.md"]);
    await world.json(["mv", "concepts/aux", "concepts/auxiliary"]);
    await world.json(["mv", "v1./a", "v1/a"]);
    expect(await named("--structural-only")).toEqual([]);
  });
});

describe("a disk that ignores letter case", () => {
  const preload = (...names) => names.map((name) => `--require ${path.join(REPO, "test/support", name)}`).join(" ");
  const env = { NODE_OPTIONS: preload("ignore-case.cjs") };
  const MOVED = { "concepts/db.md": FILES[DB], "index.md": "[DB](concepts/db.md)\n" };

  test("mv changes a name's case, and undo changes it back", async () => {
    const world = await createWorld({ files: FILES, init: false });
    const before = wikiOf(world);
    await world.json(["mv", "concepts/DB", "concepts/db"], { env });
    expect(wikiOf(world)).toEqual(MOVED);
    await world.json(["undo"], { env });
    expect(wikiOf(world)).toEqual(before);
  });

  test.each([
    ["concepts/DB", "Concepts/DB"],
    ["concepts/other", "concepts/db"],
  ])("mv %s %s is refused, and loses nothing", async (from, to) => {
    const world = await createWorld({ files: { ...FILES, "knowledge/concepts/other.md": "Other.\n" }, init: false });
    const before = wikiOf(world);
    expect((await world.cwm(["mv", from, to], { env })).code).toBe(1);
    expect(wikiOf(world)).toEqual(before);
  });

  test("a move that is killed between the two names is completed", async () => {
    const world = await createWorld({ files: FILES, init: false });
    const kill = `const { unlinkSync } = fs = require("fs");
      fs.unlinkSync = (file) => { unlinkSync(file); if (file.endsWith("/DB.md")) process.kill(process.pid, 9); };`;
    world.write({ "kill.cjs": kill }, world.base);
    const NODE_OPTIONS = `${env.NODE_OPTIONS} --require ${world.base}/kill.cjs`;
    expect((await world.cwm(["mv", "DB", "db"], { env: { NODE_OPTIONS } })).signal).toBe("SIGKILL");
    await world.json(["note", "A later write."], { env });
    expect(wikiOf(world)).toMatchObject(MOVED);
  });
});

test("mv takes absolute paths that lead through a symlink", async () => {
  const world = await createWorld({ files: FILES, init: false });
  const link = path.join(world.base, "var");
  fs.symlinkSync(world.root, link);
  const moved = await world.json(["mv", path.join(link, DB), path.join(link, "knowledge/ops/store.md")]);
  expect(moved).toMatchObject({ from: DB, to: "knowledge/ops/store.md" });
});

describe("with almost no PATH, as from a desktop", () => {
  async function withClientIn(folder) {
    const world = await createWorld({ init: false });
    const program = world.env.CWM_CLAUDE_BIN;
    delete world.env.CWM_CLAUDE_BIN;
    const dir = path.join(world.home, folder);
    const script = `#!/usr/bin/env node
      const { status } = require("child_process").spawnSync("${program}", process.argv.slice(2), { stdio: "inherit" });
      process.exit(status);`;
    world.write({ claude: script }, dir);
    fs.chmodSync(path.join(dir, "claude"), 0o755);
    return { world, dir };
  }

  async function expectDistilled(world) {
    fs.rmSync(path.join(world.env.PATH, "node"));
    await world.end(createSession(world, ["FACT: the client is found"]));
    expect(world.logs()).toContain("the client is found");
  }

  test("the client that init found is used, though its folder on PATH was a symlink that has gone", async () => {
    const { world, dir } = await withClientIn("anywhere/bin");
    const link = path.join(world.base, "multishell");
    fs.symlinkSync(dir, link);
    await world.json(["init"], { env: { PATH: `${link}:${world.env.PATH}` } });
    fs.rmSync(link);
    await expectDistilled(world);
  });

  test.each([".nvm/versions/node/v22.1.0/bin", "Library/Application Support/fnm/node-versions/v22/installation/bin"])(
    "a client in ~/%s is found",
    async (folder) => {
      const { world } = await withClientIn(folder);
      await world.json(["init"]);
      await expectDistilled(world);
    },
  );
});

test.each([
  ["/c/Users/Имя/a.ts", "C:\\Users\\Имя\\a.ts"],
  ["/cygdrive/d/a.ts", "D:\\a.ts"],
  ["src/a.ts", "C:\\shop\\src\\a.ts"],
  ["/code/a.ts", "C:\\code\\a.ts"],
])("on Windows a tool's path %s is %s", (name, expected) => {
  pretendWindows();
  expect(resolveToolPath("/c/shop", name)).toBe(expected);
});

test("on Windows doctor takes Git Bash for Claude Code where there is one, and else PowerShell", () => {
  const dir = scratchDir();
  writeFiles(dir, { "Git/cmd/git.exe": "", "Git/bin/bash.exe": "", "ps/pwsh.exe": "" });
  pretendWindows();
  const shells = (...folders) => {
    const PATH = folders.map((name) => path.join(dir, name)).join(path.delimiter);
    return HOSTS.map((host) => path.basename(hookShell(host, { PATH })[0]));
  };
  expect(shells("Git/cmd")).toEqual(["bash.exe", "powershell.exe", "powershell.exe"]);
  expect(shells("ps")).toEqual(["pwsh.exe", "pwsh.exe", "pwsh.exe"]);
});

test.skipIf(!POWERSHELL)("doctor runs the start hook in that PowerShell, and sees when it fails there", async () => {
  const world = await createWorld({ env: OFFLINE });
  addPowerShell(world, "pwsh.exe");
  world.write({ ".claude/memory-scripts/cwm.cmd": "" }, world.home);
  const engine = async () =>
    JSON.parse((await world.cwm(["doctor", "--json"], AS_WINDOWS)).stdout).checks.find(({ name }) => name === "engine");
  expect(await engine()).toMatchObject({ status: "ok" });
  world.write({ ".claude/hooks/cwm-hook.cmd": "#!/bin/sh\n" }, world.home);
  expect((await engine()).message).toMatch(/fails in .*pwsh\.exe: it printed nothing/);
});

test("the launcher for Git Bash uses the Node that it recorded, at a path with a drive", async () => {
  const world = await createWorld({ init: false });
  await world.json(["init"], AS_WINDOWS);
  const launcher = path.join(world.home, ".claude/hooks/cwm-hook");
  fs.writeFileSync(launcher, world.read(launcher).replace(/^node=.*/m, "node='C:/Program Files/node'"));
  fs.mkdirSync(path.join(world.root, "C:/Program Files"), { recursive: true });
  fs.writeFileSync(path.join(world.root, "C:/Program Files/node"), "#!/bin/sh\necho RECORDED", { mode: 0o755 });
  expect((await world.hook("SessionEnd", {}, { env: { HOME: `${world.home}/.` } })).stdout).toBe("RECORDED\n");
});
