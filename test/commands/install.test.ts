// init and uninstall.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_HOST } from "../../src/agents/table.ts";
import { insertAt, removeAt } from "../../src/commands/setup/json-splice.ts";
import { withOurs, withoutOurs } from "../../src/commands/setup/settings-text.ts";
import { DATA, HAS_DATA } from "../support/paths.ts";
import { times } from "../support/quick.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree } from "../support/world.ts";

const SETTINGS = ".claude/settings.json";
const theirs = { hooks: [{ type: "command", command: "echo theirs" }] };

const settingsText = fc
  .tuple(
    fc.record(
      {
        env: fc.dictionary(fc.constantFrom("A", "B"), fc.string()),
        hooks: fc.dictionary(
          fc.constantFrom("SessionStart", "SessionEnd", "Stop"),
          fc.array(fc.constant(theirs), { maxLength: 2 }),
        ),
        permissions: fc.dictionary(fc.constantFrom("allow", "deny"), fc.array(fc.constant("Read"), { maxLength: 2 })),
        other: fc.jsonValue({ maxDepth: 2 }),
      },
      { requiredKeys: [] },
    ),
    fc.constantFrom(0, 2, 4, "\t"),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\uFEFF"),
    fc.constantFrom("", "\n"),
  )
  .map(([values, indent, eol, bom, end]) => bom + (JSON.stringify(values, null, indent) + end).replaceAll("\n", eol));

test("any settings take our hooks once, and give back every byte", () => {
  fc.assert(
    fc.property(settingsText, (text) => {
      const target = { file: "f" };
      const additions = { hooks: DEFAULT_HOST.hooks, env: { CWM_X: "1" }, allow: ["ours"] };
      const installed = withOurs(target, text, additions);
      expect(times(installed, "cwm-hook.cmd")).toBe(DEFAULT_HOST.hooks.length);
      expect(withOurs(target, installed, additions)).toBe(installed);
      const removals = { env: ["CWM_X"], isOurRule: (rule) => rule === "ours", original: text };
      expect(withoutOurs(target, installed, removals)).toBe(text);
      expect(removeAt(insertAt(text, ["new"], [1]), ["new"])).toBe(text);
    }),
  );
});

async function roundTrip(world, original) {
  world.write({ [SETTINGS]: original });
  await world.json(["init"]);
  const installed = readTree(world.root);
  expect(await world.json(["init"])).toMatchObject({ engine: [], project: [] });
  expect(times(installed[SETTINGS], "` session-end;")).toBe(1);
  await world.json(["uninstall"]);
  const rest = Object.entries(installed).filter(([name]) => !/settings\.local|cwm-greeting/.test(name));
  expect(readTree(world.root)).toEqual({ ...Object.fromEntries(rest), [SETTINGS]: original });
}

test("install, install, uninstall: odd spacing, a BOM, CRLF and an empty file come back", async () => {
  const world = await createWorld({ init: false });
  for (const text of ['\uFEFF{\r\n\t"hooks" : { "SessionEnd": [ ] },\r\n\r\n\t"env": {\r\n\t}\r\n}', "", "{ }"]) {
    await roundTrip(world, text);
  }
});

test.skipIf(!HAS_DATA)("install, install, uninstall: real settings files come back", async () => {
  const world = await createWorld({ init: false });
  const files = Object.entries(readTree(path.join(DATA, "settings"))).filter(([name]) => name.endsWith(".json"));
  expect(files.length).toBeGreaterThan(10);
  for (const [, text] of files) await roundTrip(world, text);
});

test("uninstall keeps what was added since, and a symlink stays one", async () => {
  const world = await createWorld({
    init: false,
    files: { "team.json": '{\n  "model": "opus"\n}\n', ".claude/x": "" },
  });
  fs.symlinkSync("../team.json", path.join(world.root, SETTINGS));
  await world.json(["init"]);
  world.write({ "team.json": world.read("team.json").replace("opus", "haiku") });
  await world.json(["uninstall"]);
  expect(world.read("team.json")).toBe('{\n  "model": "haiku"\n}\n');
  expect(fs.lstatSync(path.join(world.root, SETTINGS)).isSymbolicLink()).toBe(true);
});

test.each([
  ['{ // mine\n"model": "opus" }', "a comment or a trailing comma"],
  ['{ "model": "opus", }', "a comment or a trailing comma"],
  ["[]", "not a JSON object"],
  ['{ "hooks": { "SessionEnd": {} } }', '"hooks.SessionEnd" is not an array'],
  ['{ "hooks": {}, "hooks": {} }', "a key stands in it twice"],
  [Buffer.from("\uFEFF{}", "utf16le"), "Save it as UTF-8"],
])("settings that cannot be merged are refused, and nothing is written: %s", async (text, cause) => {
  const world = await createWorld({ init: false, files: { [SETTINGS]: text } });
  const before = [readTree(world.root), readTree(world.home)];
  expect(await world.cwm(["init"])).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect([readTree(world.root), readTree(world.home)]).toEqual(before);
});

test("--local leaves the shared settings alone; a remote chooses the entry layout; the scaffold can be Russian", async () => {
  const world = await createWorld({ init: false, env: { CWM_LANGUAGE: "ru" } });
  world.git(["remote", "add", "origin", "../nowhere"]);
  expect((await world.cwm(["init", "--local"])).stdout).toContain("set CWM_DAILY_LAYOUT=entry");
  expect(world.exists(SETTINGS)).toBe(false);
  expect(world.git(["status", "--porcelain", "-uall"])).not.toContain("settings");
  expect(world.read("knowledge/index.md")).toMatch(/^# [А-Я]/);
  expect((await world.json(["note", "Раз."])).path).toMatch(/^daily\/[\d-]+-\w{8}\.md$/);
});

test("custom folders for the client, the engine, the wiki and the logs", async () => {
  const env = { CWM_KNOWLEDGE_DIR: "docs/wiki", CWM_DAILY_DIR: "docs/logs" };
  const world = await createWorld({ init: false, files: { [SETTINGS]: JSON.stringify({ env }) } });
  world.env.CLAUDE_CONFIG_DIR = path.join(world.base, "my config");
  await world.json(["init"], { env: { CWM_SCRIPTS_DIR: path.join(world.base, "my engine") } });
  await world.claude(["-p", "FACT: custom folders all work"], { env: { CWM_COMPILE_AFTER_HOUR: "0" } });
  world.env.CWM_SCRIPTS_DIR = path.join(world.base, "my engine");
  await world.waitForWorker();
  expect(world.read("docs/wiki/concepts/facts.md")).toMatch(/custom folders all work .*\(\.\.\/\.\.\/logs\//);
  expect(world.exists(path.join(world.home, ".claude"))).toBe(false);
});

test("hooks find Node when PATH lacks it, and after it is upgraded", async () => {
  const world = await createWorld({ files: { "knowledge/a.md": "ARTICLE-MARK" } });
  fs.rmSync(path.join(world.env.PATH, "node"));
  expect((await world.start()).context).toContain("ARTICLE-MARK");

  const launcher = path.join(world.home, ".claude/hooks/cwm-hook");
  const text = world.read(launcher).replace(/^node=.*/m, "node=/gone/bin/node");
  fs.writeFileSync(launcher, text.replace(/ \/(opt|usr)\/\S*node/g, ""));
  const newer = path.join(world.home, ".nvm/versions/node/v22.0.0/bin");
  fs.mkdirSync(newer, { recursive: true });
  fs.symlinkSync(process.execPath, path.join(newer, "node"));
  expect((await world.start()).context).toContain("ARTICLE-MARK");
});

test("uninstall --all leaves only the content and the state", async () => {
  const world = await createWorld();
  await world.end(createSession(world, ["FACT: content outlives the tool"]));
  await world.json(["uninstall", "--all"]);
  const left = Object.keys(readTree(path.join(world.home, ".claude")));
  expect(left.filter((name) => /^(hooks|commands|memory-scripts)\/[^.]/.test(name))).toEqual([]);
  expect(left.some((name) => name.endsWith("flush.log"))).toBe(true);
  expect(world.logs()).toContain("content outlives the tool");
});

test("init ends with what there is to start from, and the command for it", async () => {
  const record = "# Use Postgres\n\nWe chose Postgres, because refunds need transactions across two tables.\n";
  const world = await createWorld({ init: false, files: { "docs/adr/0001 postgres.md": record } });
  const ending = async () => (await world.cwm(["init"])).stdout.split("\n\n").at(-1);
  expect(await ending()).toMatch(/^Found\n {2}1 document .*\n.*\n {4}cwm import 'docs\/adr\/0001 postgres\.md'\n$/);
  world.write({ "src/refund.ts": "export const retries = 0;\n" });
  world.commit(
    "Fix double refunds\n\nNever retry a refund, because the bank pays twice when the first request times out.",
  );
  expect(await ending()).toMatch(/ 1 commit .*, 1 document .*\n.*\n {4}cwm import --git\n.*postgres.*\n$/);
  createSession(world, ["FACT: there was a session"]);
  expect(await ending()).toMatch(/ 1 past session, .*\n.*\n {4}cwm import\n/);
});
