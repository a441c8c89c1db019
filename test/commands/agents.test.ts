// init and uninstall for the other agents, and for a team. test/clients/ has the real Codex and Gemini.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { HOSTS } from "../../src/agents/table.ts";
import { withBlock, withoutBlock } from "../../src/commands/setup/agents-md.ts";
import { withOurs, withoutOurs } from "../../src/commands/setup/settings-text.ts";
import { times } from "../support/quick.ts";
import { createWorld, readTree } from "../support/world.ts";

const SETTINGS = ".claude/settings.json";
const ALL = ["claude", "codex", "gemini", "agents-md"].flatMap((name) => ["--agent", name]);
const THEIRS = {
  ".codex/hooks.json": '{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"echo theirs"}]}]}}',
  ".gemini/settings.json": '\uFEFF{\r\n\t// Ours, by hand\r\n\t"ui": { "theme": "Dark" } // for now\r\n}',
  "AGENTS.md": "# Rules\r\n\r\nBe brief.",
};
const agentFiles = (world) => readTree(world.root, /^(\.codex|\.gemini|AGENTS|\.claude\/settings)/);
const variables = (world) => JSON.parse(world.read(SETTINGS)).env;

test("all agents: a second init changes nothing, and uninstall gives back every byte", async () => {
  const world = await createWorld({ files: THEIRS, init: ALL });
  expect(await world.json(["init"])).toMatchObject({ engine: [], project: [] });
  await world.json(["uninstall", "--all"]);
  expect(agentFiles(world)).toEqual(THEIRS);
  expect(readTree(world.home, /^\.(codex|gemini)/)).toEqual({});
});

test("Codex's own hooks keep their places, by which it knows that they are trusted", async () => {
  const world = await createWorld({ files: THEIRS, init: ["--agent", "codex"] });
  expect(JSON.parse(world.read(".codex/hooks.json")).hooks.SessionStart[0].hooks[0].command).toBe("echo theirs");
});

test("a project with no Claude Code gets none of its files, and is told the step that trusts the hooks", async () => {
  const world = await createWorld({ init: false, env: { CWM_CLAUDE_BIN: "" } });
  expect((await world.cwm(["init", "--agent", "codex"])).stdout).toContain("/hooks");
  expect((await world.json(["init"])).agents).toEqual(["codex"]);
  expect(world.exists(".claude")).toBe(false);
  expect(world.exists(path.join(world.home, ".codex/config.toml"))).toBe(false);
  expect((await world.cwm(["doctor"])).stdout).toContain("no record that you trust");
});

test("Claude Code's hooks, copied to another agent by hand, are replaced", async () => {
  const world = await createWorld();
  world.write({ ".codex/hooks.json": world.read(SETTINGS) });
  await world.json(["init", "--agent", "codex"]);
  const text = world.read(".codex/hooks.json");
  expect(times(text, '"command":')).toBe(times(text, "--agent codex"));
});

test("comments survive, wherever they stand", () => {
  const target = { file: "f", comments: true };
  const gap = fc.constantFrom("", " ", "\n", " /* a, NOTE */ ", " // NOTE, b\n");
  const pieces = ["{", '"a": 1', ",", '"hooks": {', '"SessionEnd": [', "]", "}", "}"];
  fc.assert(
    fc.property(fc.array(gap, { minLength: 8, maxLength: 8 }), (gaps) => {
      const text = pieces.map((piece, index) => gaps[index] + piece).join("");
      const installed = withOurs(target, text, { hooks: HOSTS[2].hooks });
      const removed = withoutOurs(target, installed, { env: [], isOurRule: () => false, original: text });
      expect(times(installed, "NOTE")).toBe(times(text, "NOTE"));
      expect(removed.replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
    }),
  );
});

test("any AGENTS.md takes the block once, and gives back every byte", () => {
  const lines = fc.array(fc.constantFrom("", "# Rules", "Be brief. ", "- `<!-- cwm:end -->`"));
  fc.assert(
    fc.property(lines, fc.constantFrom("\n", "\r\n", "\r"), fc.constantFrom("", "\uFEFF"), (each, eol, bom) => {
      const text = bom + each.join(eol);
      const installed = withBlock(text, "knowledge");
      expect(withBlock(withBlock(text, "docs"), "knowledge")).toBe(installed);
      expect(withoutBlock(installed)).toBe(text);
    }),
  );
});

test.each([
  [["--agent", "cursor"], {}, "Give one of claude, codex, gemini, agents-md"],
  [["--agent", "agents-md"], { "AGENTS.md": "<!-- cwm:begin -->\nMine.\n" }, '"cwm:end" line'],
  [ALL, { ".gemini/settings.json": '{"a": 1,}' }, "a trailing comma"],
  [["--agent", "gemini", "--local"], THEIRS, "is committed"],
])("init %j is refused, and nothing is written", async (flags, files, cause) => {
  const world = await createWorld({ init: false, files });
  const before = { project: readTree(world.root), home: readTree(world.home) };
  expect((await world.cwm(["init", ...flags])).stderr).toContain(cause);
  expect({ project: readTree(world.root), home: readTree(world.home) }).toEqual(before);
});

test("a command of the user's own is kept, in each agent's form", async () => {
  const world = await createWorld({ init: false });
  const own = { ".codex/skills/learn/SKILL.md": "Mine", ".gemini/commands/learn.toml": 'prompt = "Mine"' };
  world.write(own, world.home);
  expect((await world.json(["init", ...ALL])).keptCommands).toHaveLength(2);
  await world.json(["uninstall", "--all"]);
  expect(readTree(world.home, /^\.(codex|gemini)/)).toEqual(own);
});

test("--team sets the mode and says what to commit; uninstall puts the old value back, after an edit too", async () => {
  const original = JSON.stringify({ model: "opus", env: { CWM_WRITE_TO: "tree" } });
  const world = await createWorld({ init: false, files: { [SETTINGS]: original } });
  expect((await world.cwm(["init", "--team"])).stdout).toMatch(/git add .*knowledge.*\.claude\/settings\.json/);
  expect(variables(world)).toEqual({ CWM_WRITE_TO: "branch", CWM_DAILY_LAYOUT: "entry" });
  world.write({ [SETTINGS]: world.read(SETTINGS).replace("opus", "haiku") });
  await world.json(["init"]);
  await world.json(["uninstall"]);
  expect(world.read(SETTINGS)).toBe(original.replace("opus", "haiku"));
});

test("the variables go with the last agent", async () => {
  const world = await createWorld({ init: ["--team", "--agent", "claude,codex"] });
  await world.json(["uninstall", "--agent", "claude"]);
  expect(variables(world).CWM_WRITE_TO).toBe("branch");
  await world.json(["uninstall", "--agent", "codex"]);
  expect(agentFiles(world)).toEqual({});
  expect(world.exists(".codex")).toBe(false);
});

test("a teammate's uninstall undoes team mode too", async () => {
  const world = await createWorld({ init: ["--team"] });
  fs.rmSync(world.project().stateDir, { recursive: true });
  await world.json(["uninstall"]);
  expect(agentFiles(world)).toEqual({});
});

test("a journal in daily/ is left alone, and init says so and who pays", async () => {
  const journal = { ".gitignore": "daily/\n", "daily/2026-01-05.md": "# Monday\n\nI slept badly.\n" };
  const world = await createWorld({ init: false, files: journal });
  const { stdout } = await world.cwm(["init"]);
  expect(stdout).toContain("daily/ looks like someone's own journal");
  expect(stdout).toContain("ANTHROPIC_API_KEY");
  expect(Object.keys(readTree(path.join(world.root, "daily")))).toEqual(["2026-01-05.md"]);
  expect(variables(world).CWM_DAILY_DIR).toBe("cwm-daily");
});

test("--team needs git", async () => {
  const world = await createWorld({ init: false, git: false });
  expect((await world.cwm(["init", "--team"])).stderr).toContain("git init");
});
