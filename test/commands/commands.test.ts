// The slash commands and the personal layer, on the real client. The script plays an agent that does as it is told.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../src/base/process.ts";
import { AS_WINDOWS, addPowerShell, OFFLINE, POWERSHELL } from "../support/hooks.ts";
import { createWorld, readTree } from "../support/world.ts";

const HOSTILE = 'it\'s "odd" `touch pwned1` $(touch pwned2) !`touch pwned3`; touch pwned4';
const ARTICLE = { "knowledge/concepts/retries.md": "# Retries\n\nA charge is tried 3 times.\n" };
const quiet = { CWM_CAPTURE: "0" };

/** Runs a slash command. `act` is given the prompt, and returns the tool calls to make. Gives the last request's text. */
async function slash(world, prompt, act = () => [], options = undefined) {
  let calls;
  world.api.script.chat = ({ text }) => {
    calls ??= act(text);
    return calls.shift() ?? { text: "Done." };
  };
  const { stdout } = await world.claude(["-p", prompt, "--output-format", "json"], options);
  expect(JSON.parse(stdout)).toMatchObject({ result: "Done.", permission_denials: [] });
  expect(Object.keys(readTree(world.root)).filter((name) => name.includes("pwned"))).toEqual([]);
  return world.api.of("chat").at(-1).text;
}

const shellIn = (text) => /```(?:sh|powershell)\n([\s\S]*?)\n```/.exec(text)[1];
const bash = (command) => ({ tool: "Bash", input: { command, description: "As the command says" } });

test.each(["home", "my home", "Jo's (дом), $x"])(
  "each command works unprompted from a home named %s",
  async (homeName) => {
    const world = await createWorld({ files: ARTICLE, homeName, env: quiet });
    const taught = await slash(world, `/learn ${HOSTILE}`, (text) => [
      bash(shellIn(text).replace("The lesson.", () => HOSTILE)),
    ]);
    expect(taught).toContain("MEMORY.md has room for 200 more lines");
    expect(world.logs()).toContain(`- **Gotcha**: ${HOSTILE}`);

    const recalled = await slash(world, `/remember charge ${HOSTILE}`, (text) => [
      bash(shellIn(text).replace("the topic", () => `charge ${HOSTILE}`)),
    ]);
    expect(recalled).toContain("3: A charge is tried 3 times.");
    expect(await slash(world, `/flush-status ${HOSTILE}`)).toContain("Queued 0, parked 0, uncompiled 1");
    const compiled = await slash(world, "/compile --pending", (text) => [bash(shellIn(text).split("\n")[1])]);
    expect(compiled).toContain("ARGUMENTS: --pending");
    expect(compiled).toContain("drafted knowledge/concepts/facts.md");
  },
);

// On a very busy machine the client has asked in spite of the rule, so this runs only where it is wanted.
test.skipIf(!POWERSHELL || !process.env.TEST_POWERSHELL_TOOL)(
  "the commands and allow rules for Windows work unprompted in the PowerShell tool",
  async () => {
    const env = { ...quiet, ...OFFLINE, CLAUDE_CODE_USE_POWERSHELL_TOOL: "1" };
    const world = await createWorld({ files: ARTICLE, homeName: "Jo's дом $x", env, init: false });
    addPowerShell(world);
    await world.json(["init"], AS_WINDOWS);
    const powerShell = (command) => ({ tool: "PowerShell", input: { command } });

    const taught = await slash(world, "/learn", (text) => [
      powerShell(/Run `(.*)` to see it/.exec(text)[1]),
      powerShell(shellIn(text).replace("The lesson.", () => `Заказы & ${HOSTILE}`)),
    ]);
    expect(taught).toContain("MEMORY.md has room for 200 more lines");
    expect(world.logs()).toContain(`- **Gotcha**: Заказы & ${HOSTILE}`);

    const search = `node '${world.home.replace("'", "''")}/.claude/memory-scripts/cwm.cjs' search`;
    expect(await slash(world, "Hi", () => [powerShell(`${search} charge`)])).toContain("3: A charge");
  },
);

test("/compile compiles, and /remember lists the articles where no word matches", async () => {
  const world = await createWorld({ files: ARTICLE, env: quiet });
  await world.json(["note", "Refunds are final."]);
  await slash(world, "/compile", (text) => [bash(shellIn(text).split("\n")[0])]);
  expect(world.read("knowledge/concepts/facts.md")).toContain("Refunds are final.");
  const listed = await slash(world, "/remember dunning", (text) => [
    bash(shellIn(text).replace("the topic", "dunning")),
  ]);
  expect(listed).toContain("Nothing found. The wiki has 2 articles.\nknowledge/concepts/facts.md: What is known.");
});

test("a command that fails explains itself to the agent", async () => {
  const world = await createWorld({ env: quiet });
  const text = await slash(world, "/flush-status", undefined, { env: { CWM_LANGUAGE: "xx" } });
  expect(text).toContain('CWM_LANGUAGE is "xx"');
});

test("/learn writes a personal note that the next session loads", async () => {
  const world = await createWorld({ env: quiet });
  await slash(world, "/learn", (text) => {
    const dir = /^\/.*\/memory$/m.exec(text)[0];
    const note = /```markdown\n([\s\S]*?)```/.exec(text)[1];
    return Object.entries({
      "feedback_tests.md": note,
      "MEMORY.md": "- [Tests](feedback_tests.md) — MEMORY-MARK\n",
    }).map(([name, content]) => ({ tool: "Write", input: { file_path: path.join(dir, name), content } }));
  });
  expect((await world.json(["memory"])).entries).toMatchObject([{ type: "feedback", loads: true }]);
  await slash(world, "Hello");
  expect(JSON.stringify(world.api.of("chat").at(-1).body)).toContain("MEMORY-MARK");
});

test("a user's own command and examples are never overwritten or removed", async () => {
  const world = await createWorld({ init: false, files: { ".claude/memory-examples/MEMORY.md": "Mine" } });
  world.write({ ".claude/commands/learn.md": "My own" }, world.home);
  expect((await world.cwm(["init"])).stdout).toMatch(/left your own .*learn\.md as it is/);
  const dir = path.join(world.home, ".claude/commands");
  expect(fs.readdirSync(dir)).toEqual(["compile.md", "flush-status.md", "learn.md", "remember.md"]);
  const examples = readTree(path.join(world.root, ".claude/memory-examples"));
  expect(examples["MEMORY.md"]).toBe("Mine");
  expect(
    Object.values(examples)
      .join()
      .match(/(?<=type: )\w+/g),
  ).toEqual(["feedback", "project", "reference", "user"]);
  await world.json(["uninstall", "--all"]);
  expect(readTree(dir)).toEqual({ "learn.md": "My own" });
});

const PLACES = {
  "a subfolder": (world) => ({ cwd: path.join(world.root, "src") }),
  "a worktree": (world) => {
    world.git(["worktree", "add", "-q", "../tree"]);
    return { cwd: path.join(world.base, "tree") };
  },
  "a long path with decomposed accents": (world) => {
    const cwd = path.join(world.base, "cafe\u0301 项目 😀", "x".repeat(200));
    fs.mkdirSync(cwd, { recursive: true });
    world.git(["init", "-q"], { cwd });
    return { cwd };
  },
  "a folder outside git": (world) => {
    world.write({ "plain/knowledge/index.md": "" }, world.base);
    return { cwd: path.join(world.base, "plain") };
  },
  CLAUDE_CONFIG_DIR: (world) => ({ env: { CLAUDE_CONFIG_DIR: path.join(world.base, "config") } }),
  "autoMemoryDirectory in the user's settings": (world) =>
    world.write({ ".claude/settings.json": '{ "autoMemoryDirectory": "~/notes" }' }, world.home),
  "autoMemoryDirectory in the local settings": (world) =>
    world.write({ ".claude/settings.local.json": '{ "autoMemoryDirectory": "~/notes" }' }),
};

test.each(Object.keys(PLACES))("memory finds the folder that the client loads: %s", async (place) => {
  const world = await createWorld({ files: { "src/a.ts": "" }, init: false });
  const options = PLACES[place](world);
  const { dir } = await world.json(["memory"], options);
  world.write({ "MEMORY.md": "- MEMORY-MARK\n" }, dir);
  await world.claude(["-p", "Hello"], options);
  expect(JSON.stringify(world.api.of("chat")[0].body)).toContain("MEMORY-MARK");
});

const SANDBOX_TOOLS = ["bwrap", "socat"].map((name) => findProgram(name, process.env));
const hasSandbox =
  SANDBOX_TOOLS.every(Boolean) && spawnSync("bwrap", ["--ro-bind", "/", "/", "--unshare-net", "true"]).status === 0;

test.runIf(hasSandbox)("in the client's sandbox, reading works and a blocked write explains itself", async () => {
  const world = await createWorld({ files: ARTICLE, env: quiet });
  for (const tool of SANDBOX_TOOLS) fs.symlinkSync(tool, path.join(world.env.PATH, path.basename(tool)));
  await world.json(["note", "Refunds are final."]);
  world.write({ ".claude/settings.json": '{ "sandbox": { "enabled": true } }' }, world.home);
  const first = (text) => [bash(shellIn(text).split("\n")[0])];
  const whole = (text) => [bash(shellIn(text).replace("the topic", "charge"))];

  expect(await slash(world, "/flush-status")).toContain("uncompiled 1");
  expect(await slash(world, "/remember charge", whole)).toContain("A charge is tried 3 times.");
  const blocked = /EROFS.*inside Claude Code's sandbox. Run the command in a terminal/;
  expect(await slash(world, "/learn", whole)).toMatch(blocked);
  expect(await slash(world, "/compile", first)).toMatch(blocked);
  expect((await world.json(["status"])).uncompiled).toBe(1);
});
