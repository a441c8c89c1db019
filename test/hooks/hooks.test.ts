// The installed hooks: which of them run, on the real clients where that is the question, and that none gets in the way.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { inEitherShell } from "../../src/agents/host.ts";
import { DEFAULT_HOST } from "../../src/agents/table.ts";
import { findShare } from "../../src/hooks/share.ts";
import { commandsOf, RELEASED_SETTINGS, runHooks, sentenceWiki } from "../support/hooks.ts";
import { inTurn } from "../support/loopback.ts";
import { OLD_CLIENT, REPO } from "../support/paths.ts";
import { times } from "../support/quick.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, DIST, run } from "../support/world.ts";

const SHARED = ".claude/settings.json";
const LOCAL = ".claude/settings.local.json";
const OLD_EVENTS = ["PostToolUse", "PreCompact", "PreToolUse", "SessionEnd", "SessionStart", "UserPromptSubmit"];
const INDEX = { "knowledge/index.md": "INDEX-MARK" };

const eventsIn = (text) => Object.keys(JSON.parse(text).hooks).sort();
const inHome = (world, name) => path.join(world.home, ".claude", name);
const toldIn = (world) => JSON.stringify(world.api.of("chat").at(-1).body);
const outputOf = (results) => results.map(({ stdout }) => stdout).join("");

describe("old clients", () => {
  test("the shared settings and the plugin name only events that they know", async () => {
    const world = await createWorld();
    expect(eventsIn(world.read(SHARED))).toEqual(OLD_EVENTS);
    expect(eventsIn(world.read(path.join(REPO, "hooks/hooks.json")))).toEqual(OLD_EVENTS);
    expect(eventsIn(world.read(LOCAL))).toEqual([...OLD_EVENTS, "PostToolUseFailure", "SubagentStart"].sort());
  });

  test("2.0.30 still loads the shared settings, and an init with it makes the local ones safe too", async () => {
    const deny = (name) => JSON.stringify({ permissions: { deny: [`Read(./${name})`] } });
    const files = { ...INDEX, [SHARED]: deny("a.txt"), [LOCAL]: deny("b.txt"), "a.txt": "HIDDEN", "b.txt": "HIDDEN" };
    const world = await createWorld({ files, env: { CWM_CAPTURE: "0" } });
    const reads = async (name) => {
      const call = { tool: "Read", input: { file_path: path.join(world.root, name) } };
      const isTurn = ({ body, text }) => body.tools?.length && text.includes("Read it") && body.messages.length === 1;
      world.api.script.chat = (request) => (isTurn(request) ? call : { text: "Done." });
      await run(process.execPath, [OLD_CLIENT, "-p", "Read it"], { cwd: world.root, env: world.env });
      return JSON.stringify(world.api.requests.splice(0));
    };
    const told = await reads("a.txt");
    expect(told).toContain("INDEX-MARK");
    expect(told).toMatch(/denied/);
    await world.json(["init"], { env: { CWM_CLAUDE_BIN: OLD_CLIENT } });
    expect(eventsIn(world.read(LOCAL))).toEqual(OLD_EVENTS);
    expect(await reads("b.txt")).not.toContain("HIDDEN");
  });
});

test("the plugin has the shared settings' hooks, less the one for those who have nothing installed", () => {
  const { hooks } = JSON.parse(fs.readFileSync(path.join(REPO, "hooks/hooks.json"), "utf8"));
  const inPlugin = Object.entries(hooks).flatMap(([event, [group]]) =>
    group.hooks.map(({ command }) => [event, group.matcher, command]),
  );
  const commandOf = (args) =>
    inEitherShell(
      `sh "\${CLAUDE_PLUGIN_ROOT}/dist/hook.sh"`,
      'node "$env:CLAUDE_PLUGIN_ROOT/dist/hook.cjs"',
      `${args.replace("start --part 1", "session-start").replace("start --part", "start-part --part")} --plugin`,
    );
  const shared = DEFAULT_HOST.hooks.filter(({ since }) => !since);
  expect(inPlugin).toEqual(shared.map(({ event, matcher, mark }) => [event, matcher, commandOf(mark.trim())]));
});

describe("the parts of the start text", () => {
  const { files, marks } = sentenceWiki(200);
  const missingIn = (text) => marks.filter((mark) => times(text, mark) !== 1).join(" ");
  const partsAt = (world, launchDir) =>
    findShare(DEFAULT_HOST, { launchDir, root: world.root, job: "start", plugin: false }, world.env).parts;

  test("all arrive once, from the root, a subfolder, a worktree and a submodule", async () => {
    const world = await createWorld({ init: false, files: { ...files, "src/a.ts": "" }, env: { CWM_CAPTURE: "0" } });
    const [tree, library] = ["tree", "library"].map((name) => path.join(world.base, name));
    world.git(["init", "-q", library]);
    world.commit("Start", { cwd: library });
    world.git(["clone", "-q", library, "lib"]);
    world.write({ ".gitmodules": `[submodule "lib"]\npath = lib\nurl = ${library}\n` });
    await world.json(["init"]);
    world.commit();
    world.git(["worktree", "add", "-q", tree]);
    for (const cwd of [
      world.root,
      path.join(world.root, "src"),
      path.join(tree, "src"),
      path.join(world.root, "lib"),
    ]) {
      await world.claude(["-p", "Hello"], { cwd });
      expect(missingIn(toldIn(world)), cwd).toBe("");
    }
    expect(world.git(["-C", "lib", "status", "--porcelain"])).toBe("");
    await world.json(["uninstall"]);
    expect(world.exists(`lib/${LOCAL}`)).toBe(false);
  });

  test("a package with a wiki and no settings of its own is served by the root's hooks", async () => {
    const world = await createWorld({
      files: { ...INDEX, "pkg/knowledge/index.md": "PACKAGE-MARK" },
      env: { CWM_CAPTURE: "0" },
    });
    await world.claude(["-p", "Hello"], { cwd: path.join(world.root, "pkg") });
    expect(toldIn(world)).toContain("PACKAGE-MARK");
    expect(toldIn(world)).toContain("INDEX-MARK");
  });

  test("a hook counts only those that will run beside it", async () => {
    const world = await createWorld({ files: { "src/a.ts": "" } });
    world.write({ [LOCAL]: RELEASED_SETTINGS });
    expect(partsAt(world, world.root)).toBe(4);
    expect(partsAt(world, path.join(world.root, "src"))).toBe(1);
  });

  test("there are as many hooks as the room needs, and one's own room stays out of the shared file", async () => {
    const world = await createWorld({ env: { CWM_MAX_CONTEXT_CHARS: "60000" } });
    const partsIn = (file) => times(world.read(file), " start --part ");
    expect({ shared: partsIn(SHARED), local: partsIn(LOCAL) }).toEqual({ shared: 4, local: 7 });
    delete world.env.CWM_MAX_CONTEXT_CHARS;
    world.write({ [SHARED]: world.read(SHARED).replace("{", '{"env": {"CWM_MAX_CONTEXT_CHARS": "9000"},') });
    await world.json(["init"]);
    expect({ shared: partsIn(SHARED), local: partsIn(LOCAL) }).toEqual({ shared: 1, local: 1 });
  });

  test("of the plugin's seven, the last three start no Node, unless a larger room may be set", async () => {
    const world = await createWorld();
    const plugin = path.join(world.base, "plugin");
    const launcher = fs.readFileSync(path.join(DIST, "hook.sh"));
    world.write({ "dist/hook.sh": launcher, "dist/hook.cjs": 'console.log("STARTED")' }, plugin);
    const started = async (env) => {
      const options = { file: path.join(REPO, "hooks/hooks.json"), env: { CLAUDE_PLUGIN_ROOT: plugin, ...env } };
      return times(outputOf(await runHooks(world, "SessionStart", {}, options)), "STARTED");
    };
    expect(await started()).toBe(4);
    expect(await started({ CWM_MAX_CONTEXT_CHARS: "20000" })).toBe(4);
    expect(await started({ CWM_MAX_CONTEXT_CHARS: "60000" })).toBe(7);
    world.write({ [SHARED]: '{"env": {"CWM_MAX_CONTEXT_CHARS": "60000"}}' });
    expect(await started()).toBe(7);
  });
});

describe("what release 0.1.0 installed", () => {
  const released = { ...INDEX, [SHARED]: RELEASED_SETTINGS, [LOCAL]: RELEASED_SETTINGS };

  test("its hooks work with today's engine", async () => {
    const world = await createWorld();
    world.write(released);
    await world.claude(["-p", "FACT: old hooks still capture"]);
    await world.waitForWorker();
    expect(times(toldIn(world), "INDEX-MARK")).toBe(1);
    expect(world.logs()).toContain("old hooks still capture");
  });

  test.each([SHARED, LOCAL])("with its %s beside today's other file, the wiki arrives once", async (file) => {
    const world = await createWorld({ files: INDEX, env: { CWM_CAPTURE: "0" } });
    world.write({ [file]: RELEASED_SETTINGS });
    await world.claude(["-p", "Hello"]);
    expect(times(toldIn(world), "INDEX-MARK")).toBe(1);
  });

  test("init upgrades its settings to what a new project gets", async () => {
    const [upgraded, fresh] = [await createWorld({ files: released }), await createWorld()];
    for (const event of eventsIn(fresh.read(LOCAL))) {
      expect(commandsOf(upgraded.read(LOCAL), event)).toEqual(commandsOf(fresh.read(LOCAL), event));
    }
    await upgraded.json(["uninstall"]);
    expect(upgraded.exists(SHARED)).toBe(false);
  });
});

describe("no hook gets in the way", () => {
  test.each([
    ["after the payload", ['{"source":"startup"}\n']],
    ["after a payload in pieces", ['{"a":{"b":1}', ',"c":"é"}']],
    ["after half a payload", ['{"source":']],
  ])("standard input stays open %s", async (_, pieces) => {
    const world = await createWorld({ files: INDEX });
    const child = spawn(inHome(world, "hooks/cwm-session-start"), { cwd: world.root, env: world.env });
    const output = child.stdout.toArray();
    for (const piece of pieces) await new Promise((done) => child.stdin.write(piece, () => setTimeout(done, 200)));
    expect(Buffer.concat(await output).toString()).toContain("INDEX-MARK");
    child.stdin.destroy();
    if (child.exitCode === null) await once(child, "exit");
  });

  test("each exits 0, with broken values, a broken engine, and none", async () => {
    const world = await createWorld({ env: { CWM_CAPTURE: "0" } });
    const payload = { prompt: "Hello" };
    const codes = async (env) => {
      const results = await Promise.all(
        eventsIn(world.read(LOCAL)).map((event) => runHooks(world, event, payload, { env })),
      );
      return [...new Set(results.flat().map(({ code }) => code))];
    };
    expect(await codes({ CWM_MAX_CONTEXT_CHARS: "lots", CWM_PROJECT_ROOT: "/nowhere" })).toEqual([0]);
    fs.writeFileSync(inHome(world, "memory-scripts/hook.cjs"), "process.exit(2)");
    expect(await codes()).toEqual([0]);
    fs.rmSync(inHome(world, ""), { recursive: true });
    expect(await codes()).toEqual([0]);
  });
});

test("the agent may search without asking, but not write", async () => {
  const world = await createWorld({ files: { "knowledge/a.md": "Zebras are FOUND.\n" }, env: { CWM_CAPTURE: "0" } });
  const calls = ["search zebras", "note 'A note.'"].map((words) => ({
    tool: "Bash",
    input: { command: `~/.claude/memory-scripts/cwm ${words}` },
  }));
  world.api.script.chat = inTurn(...calls);
  const { stdout } = await world.claude(["-p", "Go", "--output-format", "json", "--permission-mode", "default"]);
  expect(JSON.parse(stdout).permission_denials.map(({ tool_input }) => tool_input)).toEqual([calls[1].input]);
});

test("a teammate without cwm gets the index, the names and the articles, and is told how to install it", async () => {
  const world = await createWorld({ files: { ...INDEX, "knowledge/concepts/100% $(done) é.md": "ARTICLE-MARK" } });
  expect(outputOf(await runHooks(world, "SessionStart", {}, { file: SHARED }))).not.toContain("install.sh");
  fs.rmSync(inHome(world, ""), { recursive: true });
  const { stdout } = await world.claude(["-p", "Hello", "--output-format", "stream-json", "--verbose"]);
  expect(stdout).toContain("install.sh");
  expect(times(toldIn(world), "INDEX-MARK")).toBe(1);
  expect(toldIn(world)).toContain(String.raw`File: knowledge/concepts/100% $(done) é.md\nARTICLE-MARK`);
});

test("two homes share ~/.claude, as a host and its devcontainer do", async () => {
  const world = await createWorld({ files: INDEX });
  const homes = [world.home, path.join(world.base, "container home")];
  /** The folder is at one path only, as each side sees it. */
  const moveTo = (home) => {
    fs.renameSync(world.env.HOME, home);
    world.env.HOME = home;
  };
  const expectWorking = async (fact) => {
    await world.claude(["-p", `FACT: ${fact}`]);
    await world.waitForWorker();
    expect(world.logs()).toContain(fact);
    const cwm = path.join(world.env.HOME, ".claude/memory-scripts/cwm");
    expect((await run(cwm, ["status"], { cwd: world.root, env: world.env })).code).toBe(0);
  };
  moveTo(homes[1]);
  await expectWorking("the container is captured");
  await world.json(["init"]);
  moveTo(homes[0]);
  await expectWorking("the host is still captured");
});

describe("other agents that run Claude Code's hooks", () => {
  test("Copilot CLI gets the text once, in its own field, and leaves no missed session", async () => {
    const world = await createWorld({ files: sentenceWiki(200).files });
    const payload = { timestamp: "2026-01-05T10:00:00Z" };
    const output = JSON.parse(outputOf(await runHooks(world, "SessionStart", payload)));
    expect(output.additionalContext).toContain("INDEX-MARK");
    expect(output.systemMessage).toBeUndefined();
    expect(outputOf(await runHooks(world, "SessionStart", payload, { file: SHARED }))).toBe("");
    await world.end({ payload: { ...payload, session_id: "s1" } });
    expect((await world.cwm(["status"])).stdout).not.toContain("MISSED");
  });

  test("Cursor gets one part", async () => {
    const world = await createWorld({ files: sentenceWiki(200).files });
    const payload = { ...createSession(world).payload, hook_event_name: "sessionStart", cursor_version: "3.1.0" };
    const output = JSON.parse(outputOf(await runHooks(world, "SessionStart", payload)));
    expect(output.hookSpecificOutput.additionalContext).toContain("INDEX-MARK");
  });
});
