import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { noteFacts } from "../support/api.ts";
import { DATA, HAS_DATA } from "../support/paths.ts";
import { times, useQuickClaude } from "../support/quick.ts";
import {
  codexPrompt,
  createCodexSession,
  createGeminiSession,
  createSession,
  geminiPrompt,
  userLine,
} from "../support/transcript.ts";
import { createWorld, readTree } from "../support/world.ts";

test("import takes the project's sessions, its subfolders' and worktrees', and no other project's", async () => {
  const world = await createWorld({ name: "my-shop", files: { "src/a.ts": "" }, init: false });
  const at = (name) => path.join(world.base, name);
  world.git(["worktree", "add", "-q", at("feature")]);
  for (const name of ["my/shop", "my-shop-two", "my-shop/vendor"]) fs.mkdirSync(at(name), { recursive: true });
  world.git(["init", "-q", at("my-shop/vendor")]);
  const ours = ["my-shop", "my-shop/src", "feature", "my-shop/.claude/worktrees/gone"];
  for (const [n, name] of [...ours, "my/shop", "my-shop-two", "my-shop/vendor"].entries()) {
    createSession(world, [`FACT: said in ${name} only`], { cwd: at(name), at: `2026-03-0${n + 1}T10:00:00Z` });
  }
  expect((await world.cwm(["init"])).stdout).toContain("4 past sessions could be imported");

  const before = [readTree(world.root), readTree(world.project().stateDir)];
  expect(await world.json(["import", "--dry-run"])).toMatchObject({ sessions: 4, calls: 4 });
  expect(await world.json(["import", "--dry-run", "--since", "2026/3/3"])).toMatchObject({ sessions: 2 });
  expect([readTree(world.root), readTree(world.project().stateDir)]).toEqual(before);
  expect(world.api.requests).toEqual([]);

  expect(await world.json(["import"])).toMatchObject({ sessions: 4, entries: 4, queued: 0 });
  for (const [n, name] of ours.entries())
    expect(world.read(`daily/2026-03-0${n + 1}.md`)).toContain(`said in ${name} only`);
  expect(await world.json(["import"])).toMatchObject({ sessions: 0, entries: 0 });
  expect(world.api.requests).toHaveLength(4);
  expect((await world.cwm(["import", "--since", "01/02/2026"])).code).toBe(2);
  world.write({ "export.jsonl": "[\n  {\n" });
  expect((await world.cwm(["import", "export.jsonl"])).stderr).toMatch(/export\.jsonl has lines that are not JSON/);
});

test("import finds this project's Codex and Gemini sessions, and knows a transcript given by path", async () => {
  const world = await createWorld();
  useQuickClaude(world);
  const other = { home: world.home, root: path.join(world.base, "other") };
  createCodexSession(world).say("FACT: said and then edited").editFrom(0).say("FACT: said in our codex");
  createCodexSession(world, { thread_source: "subagent" }).say("FACT: said to a subagent");
  createGeminiSession(world).say("FACT: said in our gemini");
  const foreign = [
    createCodexSession(other).say("FACT: said in their codex"),
    createGeminiSession(other).say("FACT: said in their gemini"),
  ];
  const facts = () =>
    world
      .logs()
      .match(/(?<=\(user\): said ).*/g)
      .sort();
  expect(await world.json(["import"])).toMatchObject({ sessions: 2 });
  expect(facts()).toEqual(["in our codex", "in our gemini"]);
  await world.json(["import", ...foreign.map(({ file }) => file)]);
  expect(facts()).toEqual(["in our codex", "in our gemini", "in their codex", "in their gemini"]);
});

test("import says that a session had no dialogue, and names a format that it does not know", async () => {
  const world = await createWorld({ files: { "chat.jsonl": '{"speaker":"me","words":"hello"}\n' }, init: false });
  const { stdout, stderr } = await world.cwm(["import", createSession(world).file, "chat.jsonl"]);
  expect(stdout).toContain("1 session had no dialogue, so there was nothing to capture.");
  expect(stderr).toMatch(/chat\.jsonl has lines with the fields speaker, words: an unknown format/);
});

test("an interrupted import resumes where it stopped", async () => {
  const world = await createWorld();
  for (const n of [1, 2, 3])
    createSession(world, [`FACT: past session number ${n}`], { at: `2026-03-0${n}T10:00:00Z` });
  let child;
  world.api.script.flush = (request) => {
    if (world.api.requests.length !== 2) return noteFacts(request);
    child.kill("SIGINT");
    return { hang: true };
  };
  expect((await world.cwm(["import"], { onSpawn: (spawned) => (child = spawned) })).signal).toBe("SIGINT");
  await world.json(["import"]);
  expect([1, 2, 3].map((n) => times(world.logs(), `number ${n}`))).toEqual([1, 1, 1]);
  expect(world.api.requests).toHaveLength(4);
});

test.skipIf(!HAS_DATA)(
  "a folder of real transcripts costs what the dry run said, and nothing the second time",
  async () => {
    const world = await createWorld();
    useQuickClaude(world);
    const args = ["import", path.join(DATA, "transcripts")];
    const { calls } = await world.json([...args, "--dry-run"]);
    expect(calls).toBeGreaterThan(20);
    expect(await world.json(args)).toMatchObject({ excerpts: calls, queued: 0 });
    expect(await world.json(args)).toMatchObject({ excerpts: 0 });
    expect((await world.json(["status"])).today.calls).toBe(calls);
  },
);

test("sessions that number their messages alike each keep their words, in every agent", async () => {
  const world = await createWorld();
  const ids = [randomUUID(), "1"];
  for (const [n, id] of [...ids, ...ids].entries()) {
    createSession(world).add(userLine(`FACT: claude said thing ${n}`, { uuid: id }));
    createCodexSession(world).add(codexPrompt(`FACT: codex said thing ${n}`, { id }));
    createGeminiSession(world, { minute: `0${n}` }).add(geminiPrompt(`FACT: gemini said thing ${n}`, { id }));
    if (n === 1) await world.json(["import"]);
  }
  await world.json(["import"]);
  expect(new Set(world.logs().match(/\w+ said thing \d/g)).size).toBe(12);
});

test("import names each of this project's sessions that it cannot read, and no other project's", async () => {
  const world = await createWorld();
  const files = [createSession(world), createCodexSession(world), createGeminiSession(world)].map(({ file }) => file);
  const strange = (cwd) => `${JSON.stringify({ v: 9, note: `<cwd>${cwd}</cwd>` })}\n`;
  fs.writeFileSync(files[0], "not JSON\n");
  fs.writeFileSync(files[1], strange(world.root));
  fs.writeFileSync(files[2], "{}\n");
  fs.writeFileSync(createCodexSession(world).file, strange(world.home));
  const { unknown } = await world.json(["import"]);
  expect(unknown.map(({ file }) => file).sort()).toEqual(files.sort());
});
