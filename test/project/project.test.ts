// Finding the root, reading the configuration, and the CLI's manners.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findModel } from "../../src/model/client.ts";
import { findProject } from "../../src/open-project.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree, scratchDir, writeFiles } from "../support/world.ts";

const settings = (env) => JSON.stringify({ env });

function open(files, env = {}, start = "") {
  const root = scratchDir();
  writeFiles(root, { ".git/HEAD": "", ...files });
  return { root, project: findProject(path.join(root, start), { HOME: path.join(root, "home"), ...env }) };
}

test.each([
  [{ "knowledge/index.md": "", "a/b/x": "" }, "a/b", ""],
  [{ "knowledge/index.md": "", "a/knowledge/index.md": "", "a/b/x": "" }, "a/b", "a"],
  [{ "knowledge/index.md": "", "a/.git/HEAD": "", "a/b/x": "" }, "a/b", "a/b"],
  [{ "knowledge/index.md": "", "src/knowledge/graph.ts": "" }, "src", ""],
  [{ "a/knowledge/notes.md": "", "a/b/x": "" }, "a/b", "a"],
])("among %j, from %s, the root is %j", (files, start, expected) => {
  const { root, project } = open(files, {}, start);
  expect(project.root).toBe(path.join(root, expected));
});

test("the environment wins over local settings, and those over shared ones", () => {
  const files = {
    ".claude/settings.json": `\uFEFF${settings({ CWM_MODEL: "a", CWM_LANGUAGE: "RU", CWM_MAX_INDEX_CHARS: 1, CWM_COMPILE_PENDING: "true" })}`,
    ".claude/settings.local.json": settings({ CWM_MODEL: "b", CWM_MAX_INDEX_CHARS: " 2 " }),
    "knowledge/daily/2026-01-01.md": "",
  };
  const { root, project } = open(files, { CWM_MODEL: "c" });
  expect(project).toMatchObject({
    dailyDir: path.join(root, "knowledge/daily"),
    config: { model: "c", language: "ru", maxIndexChars: 2, compilePending: true },
  });
});

test.each([
  ["CWM_COMPILE_AFTER_HOUR", "25", /from 0 to 24/],
  ["CWM_MAX_INDEX_CHARS", "8k", /whole number/],
  ["CWM_LANGUAGE", "de", /en or ru/],
  ["CWM_AUTO_COMPILE", "maybe", /1 or 0/],
  ["CWM_CAPTURE_FAILURES", "maybe", /1 or 0/],
  ["CWM_MODEL", "--dangerous", /model name/],
  ["CWM_PROJECT_ROOT", "/no/such", /not a folder/],
])("%s=%s is named with its cure", (name, value, cure) => {
  expect(() => open({}, { [name]: value })).toThrow(new RegExp(`${name}.*${value}.*${cure.source}`));
});

test.each(["../outside", "/outside", ".git/hooks", "."])(
  "a repository cannot choose the folder %s, though its user can",
  (dir) => {
    const files = { ".claude/settings.json": settings({ CWM_KNOWLEDGE_DIR: dir }) };
    for (const env of [{}, { CWM_KNOWLEDGE_DIR: dir }])
      expect(() => open(files, env)).toThrow(/CWM_KNOWLEDGE_DIR .* not a folder inside the project/);
    const { root, project } = open({}, { CWM_KNOWLEDGE_DIR: dir });
    expect(project.knowledgeDir).toBe(path.resolve(root, dir));
  },
);

test("a repository cannot lead out by a symlink, or choose the program, engine or root", async () => {
  const chosen = { CWM_CLAUDE_BIN: "./x", CWM_SCRIPTS_DIR: "/tmp/x", CWM_PROJECT_ROOT: "/tmp" };
  const { root, project } = open({ ".claude/settings.json": settings(chosen) }, chosen);
  expect(project).toMatchObject({
    root,
    scriptsDir: path.join(root, "home/.claude/memory-scripts"),
    warnings: { length: 3 },
  });
  expect(findModel(project).absent).toMatch(/^"claude" was not found/);
  fs.symlinkSync(scratchDir(), path.join(root, "daily"));
  expect(() => findProject(root, { HOME: root })).toThrow(/CWM_DAILY_DIR .* not a folder inside/);

  const world = await createWorld();
  world.write({ "target.md": "OUTSIDE" }, world.base);
  fs.rmSync(path.join(world.root, "knowledge/index.md"));
  for (const name of ["knowledge/index.md", `daily/${new Date().toISOString().slice(0, 10)}.md`]) {
    fs.symlinkSync(path.join(world.base, "target.md"), path.join(world.root, name));
  }
  await world.json(["note", "Kept."]);
  expect(await world.start()).toEqual({
    context: expect.not.stringContaining("OUTSIDE"),
    message: expect.stringContaining("leads out of the wiki"),
  });
  expect(world.read(path.join(world.base, "target.md"))).toBe("OUTSIDE");
});

test("a bad variable is named at the start, and the session that ends under it is not lost", async () => {
  const world = await createWorld();
  const bad = { env: { CWM_LANGUAGE: "de" } };
  expect((await world.start(undefined, bad)).message).toMatch(/CWM_LANGUAGE is "de"/);
  await world.hook("SessionEnd", createSession(world, ["FACT: said under a bad value"]).payload, bad);
  expect(await world.cwm(["flush"], bad)).toMatchObject({ code: 1, stderr: expect.stringContaining("en or ru") });
  await world.json(["flush"]);
  expect(world.logs()).toContain("said under a bad value");
});

test("hooks do nothing in a project that is not set up", async () => {
  const world = await createWorld({ init: false, files: { "knowledge/index.md": "# Index\n" } });
  const input = JSON.stringify(createSession(world, ["hello"]).payload);
  const before = readTree(world.home);
  for (const event of ["session-start", "session-end"])
    expect(await world.cwm(["hook", event], { input })).toMatchObject({ code: 0, stdout: "" });
  expect(readTree(world.home)).toEqual(before);
  expect(
    (await world.cwm(["hook", "session-start"], { input, env: { CWM_PROJECT_ROOT: world.root } })).stdout,
  ).toContain("# Index");
});

test("wrong usage exits with 2, and every command's help has examples", async () => {
  const world = await createWorld({ init: false });
  for (const args of [["nope"], ["search"], ["search", "x", "--limit", "0"], ["review", "--accept", "--reject"]])
    expect((await world.cwm(args)).code).toBe(2);
  const list = (await world.cwm(["--help"])).stdout.split("Every day:")[1].split("Examples:")[0];
  expect(list, "each command takes one line").not.toMatch(/^ {3}/m);
  const commands = list.match(/(?<=^ {2})(?!help)[a-z]+/gm);
  expect(commands).toHaveLength(26);
  for (const command of commands)
    expect(await world.cwm([command, "--help"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Examples:"),
    });
});
