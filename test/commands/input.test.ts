// What every command does with standard input, and with paths from the folder that it is run in.
import path from "node:path";
import { expect, test } from "vitest";
import { createWorld, DIST, run } from "../support/world.ts";

function* endless(text) {
  for (const chunk = Buffer.from(text.repeat(100_000)); ; ) yield chunk;
}

test.each([
  ["note -", "word ", "A note holds at most 4000 characters."],
  ["note -", "\n", "A note holds at most 4000 characters."],
  ["query -", "why ", "A question holds at most 2000 characters."],
  ["search -", "word ", "The text holds at most 10000000 characters."],
  ["recall --prompt -", "word ", "The text holds at most 10000000 characters."],
  ["recall --file -", "word ", "The text holds at most 10000000 characters."],
  ["recall --error -", "word ", "The text holds at most 10000000 characters."],
])("%s refuses an endless input of %j at its limit", async (line, text, refusal) => {
  const world = await createWorld({ init: false, git: false });
  const result = await world.cwm(line.split(" "), { input: endless(text) });
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(refusal) });
});

test.each([
  ["cwm.cjs note -", 1, /^cwm: A note holds at most 4000 characters/],
  ["hook.cjs session-end", 0, /^$/],
])("%s leaves a pipe of 600 MB without a crash", async (line, code, said) => {
  const { root, env } = await createWorld();
  const script = `head -c 600000000 /dev/zero | node "$0"/${line}`;
  const result = await run("sh", ["-c", script, DIST], { cwd: root, env });
  expect(result).toMatchObject({ code, stderr: expect.stringMatching(said) });
});

test("a note of just the limit is kept whole, with blanks around it and a letter split between chunks", async () => {
  const world = await createWorld();
  const text = `${"да ".repeat(1333)}я`;
  const bytes = Buffer.from(`\uFEFF\r\n${text}\r\n\r\n`);
  await world.json(["note", "-"], { input: [bytes.subarray(0, 6), bytes.subarray(6)] });
  expect(world.logs()).toContain(text);
});

test("a note of one character more is refused as an argument too", async () => {
  const world = await createWorld({ init: false, git: false });
  expect((await world.cwm(["note", "x".repeat(4001)])).stderr).toContain("A note holds at most 4000 characters.");
});

test("a relative path starts from the folder that the command is run in", async () => {
  const world = await createWorld({ files: { "docs/plan.md": "# Plan\n\nWe chose Redis for the queue.\n" } });
  const cwd = path.join(world.root, "docs");
  expect((await world.json(["view", "--out", "wiki.html"], { cwd })).path).toBe(path.join(cwd, "wiki.html"));
  expect((await world.json(["import", "plan.md", "--dry-run"], { cwd })).documents).toEqual(["docs/plan.md"]);
  expect((await world.json(["init", ".."], { cwd })).root).toBe(world.root);
});

test.each(["import --dry-run a.md b.md", "recall --prompt refunds --command ls", "compile"])(
  "%s warns of an ignored setting once",
  async (line) => {
    const world = await createWorld({ files: { "a.md": "# A\n", "b.md": "# B\n" } });
    const settings = JSON.parse(world.read(".claude/settings.json"));
    world.write({ ".claude/settings.json": JSON.stringify({ ...settings, env: { CWM_BACKEND: "codex" } }) });
    expect((await world.cwm(line.split(" "))).stderr.match(/CWM_BACKEND in .* is ignored/g)).toHaveLength(1);
  },
);
