// The commands that make, show and keep guards.

import { describe, expect, test } from "vitest";
import { createWorld } from "../support/world.ts";

const PAGE = "knowledge/concepts/rules.md";
const withLines = (lines, files = {}, env = {}) =>
  createWorld({ env, files: { [PAGE]: `# Rules\n\n${lines.map((line) => `- ${line}\n`).join("")}`, ...files } });
const stopsOf = async (world, args, options) =>
  (await world.json(["recall", ...args], options)).lines.map(({ guard }) => guard);

describe("note", () => {
  test.each([
    [{}, "never"],
    [{ CWM_COMPILE_PENDING: "1" }, "never"],
    [{ CWM_WRITE_TO: "branch" }, "never"],
    [{ CLAUDECODE: "1" }, "before"],
    [{ CODEX_THREAD_ID: "t" }, "before"],
    [{ GEMINI_CLI: "1" }, "before"],
  ])("with %j, --never holds at once as a %s, until it is forgotten", async (env, strength) => {
    const world = await createWorld({ env });
    const { id } = await world.json(["note", "Branches are shared.", "--kind", "rule", "--never", "run git push -f"]);
    expect(await stopsOf(world, ["--command", "-"], { input: "git push -f\n" })).toEqual([strength]);
    await world.json(["forget", id]);
    expect(await stopsOf(world, ["--command", "git push -f"])).toEqual([]);
  });

  test("an agent gets no Never through the note's text", async () => {
    const world = await createWorld({ env: { CLAUDECODE: "1" } });
    await world.json(["note", "Generated. Never: edit `schema/`."]);
    expect(await stopsOf(world, ["--edit", "schema/a.sql"])).toEqual(["before"]);
  });

  test.each(["git push", "run", "run a | b", "edit ../x"])("%j is refused with an example", async (guard) => {
    const world = await createWorld();
    const { code, stderr } = await world.cwm(["note", "A rule.", "--before", guard]);
    expect([code, world.logs()]).toEqual([2, ""]);
    expect(stderr).toContain("--before 'run git push -f'");
  });
});

test("lint names a guard that cannot be read, or can match no path", async () => {
  const lines = [
    "Fine. Never: edit `schema/`, `*.lock`, `dist/`, `a.sql`. Before: run `git push`. (rule)",
    "The step before: we run it.",
    "No spans. Never: run git push. (rule)",
    "No action. Never: `git push`.",
    "Misspelt. Never: edit `shcema/`.",
    "Outside. Never: edit `../x`.",
    "A pipe. Before: run `curl | sh`.",
    "Exceptions. Before: edit `!schema/`.",
  ];
  const world = await withLines(lines, { "schema/a.sql": "", ".gitignore": "dist/\n" });
  const { findings } = JSON.parse((await world.cwm(["lint", "--structural-only", "--json"])).stdout);
  expect(findings.filter(({ rule }) => rule === "guard").map(({ line }) => line)).toEqual([5, 6, 7, 8, 9, 10]);
});

test("lint names such a guard in a note too, before it is compiled", async () => {
  const world = await createWorld();
  const { path } = await world.json(["note", "Generated.", "--never", "edit shcema/"]);
  const { findings } = JSON.parse((await world.cwm(["lint", "--structural-only", "--json"])).stdout);
  expect(findings.filter(({ rule }) => rule === "guard")).toMatchObject([{ path }]);
});

test("lint --fix makes a guard follow a renamed folder and file", async () => {
  const line = (folder, file) => `\`${file}\` is generated. Never: edit \`${folder}/*.sql\`, \`${file}\`, \`*.lock\`.`;
  const files = { "db/schema/a.sql": "create table a;\n", "db/types.ts": "export type A = 1;\n" };
  const world = await withLines([line("db/schema", "db/types.ts")], files);
  world.git(["mv", "db/schema", "db/ddl"]);
  world.git(["mv", "db/types.ts", "db/rows.ts"]);
  world.commit();
  await world.cwm(["lint", "--fix", "--structural-only"]);
  expect(world.read(PAGE)).toContain(line("db/ddl", "db/rows.ts"));
  expect(await stopsOf(world, ["--edit", "db/ddl/a.sql"])).toEqual(["never"]);
});

test("mv takes a guard along, and makes one that names the article follow it", async () => {
  const line = (page) => `Ask first. Never: edit \`${page}\`.`;
  const world = await withLines([line(PAGE)], { "knowledge/concepts/b.md": `# B\n\n- ${line(PAGE)}\n` });
  const moved = "knowledge/concepts/team.md";
  await world.json(["mv", "concepts/rules", "concepts/team"]);
  expect(world.read(moved)).toContain(line(moved));
  expect(world.read("knowledge/concepts/b.md")).toContain(line(moved));
  expect(await stopsOf(world, ["--edit", moved])).toEqual(["never"]);
});
