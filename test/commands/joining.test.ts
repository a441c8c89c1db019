// A teammate who clones a project that is set up.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { commandFrom } from "../../src/commands/setup/install-command.ts";
import { runHooks } from "../support/hooks.ts";
import { createWorld, DIST, run } from "../support/world.ts";

const SHARED = ".claude/settings.json";

/** The founder's project, cloned on another machine. */
async function cloneOf(founder) {
  founder.commit("Set up cwm");
  const world = await createWorld({ init: false, git: false });
  fs.rmSync(world.root, { recursive: true });
  world.git(["clone", "-q", founder.root, world.root], { cwd: world.base });
  return world;
}

test.each([
  [[]],
  [["--team"]],
  [["--agent", "codex"]],
  [["--agent", "agents-md"]],
  [["--agent", "claude", "--agent", "gemini"]],
])("after init %j, a joiner is asked neither to write nor to commit, and has nothing to commit", async (init) => {
  const founder = await createWorld({ init: false });
  expect((await founder.cwm(["init", ...init])).stdout).toMatch(/Write what the code cannot tell[\s\S]*git add/);
  founder.write({ "knowledge/index.md": "INDEX-MARK" });
  const joiner = await cloneOf(founder);
  for (const _time of ["first", "second"]) {
    const { stdout } = await joiner.cwm(["init"]);
    expect(stdout).toContain("You have joined");
    expect(stdout).not.toMatch(/Write what|Commit what|git add/);
    expect(joiner.git(["status", "--porcelain"])).toBe("");
  }
  expect((await joiner.start()).context).toContain("INDEX-MARK");
});

test("a joiner who adds an agent is told to commit its file alone", async () => {
  const joiner = await cloneOf(await createWorld());
  expect((await joiner.json(["init", "--agent", "gemini"])).toCommit).toEqual([".gemini/settings.json"]);
});

test("the made-up examples stay out of git, and a user's own file beside them does not", async () => {
  const world = await createWorld({ init: false });
  expect((await world.json(["init"])).toCommit).not.toContain(".claude/memory-examples");
  world.write({ ".claude/memory-examples/ours.md": "Ours" });
  world.commit();
  expect(world.git(["ls-files", ".claude/memory-examples"])).toBe(".claude/memory-examples/ours.md\n");
});

const ADDRESS = "https://git.example.com/tools/cwm.git";
const COMMAND = `npx --allow-git=root git+${ADDRESS} init`;

/** Each puts the package somewhere, and gives its folder. No address is ever reached. */
const SOURCES = {
  "a clone": (world) => {
    const cwd = path.join(world.base, "cwm");
    world.git(["init", "-q", cwd]);
    world.git(["remote", "add", "origin", ADDRESS.replace("//", "//me:made-up-token@")], { cwd });
    return cwd;
  },
  npx: (world) => {
    const manifest = JSON.stringify({ dependencies: { "claude-wiki-memory": `git+${ADDRESS}` } });
    world.write({ "_npx/1a2b/package.json": manifest }, world.base);
    return path.join(world.base, "_npx/1a2b/node_modules/claude-wiki-memory");
  },
};

test.each(Object.keys(SOURCES))("the greeting gives the command that installs from where %s came", async (name) => {
  const founder = await createWorld({ init: false });
  const dir = SOURCES[name](founder);
  founder.write({ "package.json": '{"name":"claude-wiki-memory"}' }, dir);
  fs.cpSync(DIST, path.join(dir, "dist"), { recursive: true });
  await run(process.execPath, [path.join(dir, "dist/cwm.cjs"), "init"], { cwd: founder.root, env: founder.env });
  const outputs = await runHooks(await cloneOf(founder), "SessionStart", {}, { file: SHARED });
  expect(JSON.parse(outputs.at(-1).stdout).systemMessage).toContain(`run ${COMMAND}`);
  await founder.json(["uninstall"]);
  expect(founder.exists(SHARED)).toBe(false);
});

test("a repository around the installed engine is not taken for cwm's", async () => {
  const world = await createWorld({ init: ["--local"] });
  const cwd = path.join(world.home, ".claude");
  world.git(["init", "-q"], { cwd });
  world.git(["remote", "add", "origin", "https://git.example.com/me/dotfiles.git"], { cwd });
  await run(path.join(cwd, "memory-scripts/cwm"), ["init"], { cwd: world.root, env: world.env });
  expect(world.read(SHARED)).not.toContain("dotfiles");
});

test.each([
  ["git@git.example.com:tools/cwm.git", "npx --allow-git=root git+ssh://git@git.example.com/tools/cwm.git init"],
  ["ssh://me@git.example.com:2222/cwm", "npx --allow-git=root git+ssh://git.example.com:2222/cwm init"],
  ["github:tools/cwm#v1.2", "npx --allow-git=root github:tools/cwm#v1.2 init"],
  ["https://example.com/cwm.tgz", "npm install --global https://example.com/cwm.tgz && cwm init"],
  ["https://example.com/cwm.tgz?signature=made-up", undefined],
  ["https://example.com/$(id)", undefined],
  ["git+file:///home/me/cwm", undefined],
  ["../cwm", undefined],
  ["^1.2.0", undefined],
])("the source %s gives %s", (source, command) => expect(commandFrom(source)).toBe(command));

test("no login reaches the command", () => {
  const scheme = fc.constantFrom("https://", "git+https://", "http://", "ssh://", "");
  fc.assert(
    fc.property(scheme, fc.string(), fc.string(), (start, user, more) => {
      expect(commandFrom(`${start}${user}:SECRET${more}@example.com/cwm.git`) ?? "").not.toContain("SECRET");
    }),
  );
});
