import fs from "node:fs";
import { expect, test } from "vitest";
import { planFixes } from "../../../src/commands/lint/fix.ts";
import { changesToDraft } from "../../../src/history/drafts.ts";
import { perform } from "../../../src/history/perform.ts";
import { transact } from "../../../src/project/journal.ts";
import { editFile } from "../../../src/project/pages.ts";
import { fingerprint } from "../../../src/wiki/fingerprint.ts";
import { entryKey, parseLog } from "../../../src/wiki/log.ts";
import { markEntries } from "../../../src/wiki/log-edit.ts";
import { cite, entryText } from "../../support/wiki.ts";
import { createWorld, readTree } from "../../support/world.ts";

const A = "knowledge/concepts/a.md";
const B = "knowledge/concepts/b.md";
const LOG = "daily/2026-01-01.md";
const FILES = {
  "README.md": `See ${A}.\n`,
  "knowledge/index.md": "# Shop\n\n[[a]]\n",
  [A]: `# A\n\n## Limits\n\n- Three tries. ${cite("aaaaaaaa")}\n\n## Other\n\nText.\n`,
  [B]: "# B\n\n[Limits](a.md#limits)\n",
  [LOG]: entryText("aaaaaaaa", "Three tries, as in [[a]].", "used"),
};

function draft(world, file, edit) {
  const project = world.project();
  transact(project, () => changesToDraft(project, [editFile(project, `${world.root}/${file}`, edit)], new Map()));
}

test("a dry run writes nothing, a move tells what it did, and undo takes it back with logs and drafts", async () => {
  const world = await createWorld({ files: FILES, init: false });
  draft(world, B, (text) => `${text}\nMore on [[a]].\n`);
  const before = readTree(world.root);
  const dry = await world.cwm(["mv", "a", "ops/retries", "--dry-run"]);
  expect(dry.stdout).toContain("+[Limits](../ops/retries.md#limits)");
  expect(readTree(world.root)).toEqual(before);

  const result = await world.json(["mv", "a", "ops/retries"]);
  expect(result).toMatchObject({ from: A, to: "knowledge/ops/retries.md", links: 3 });
  expect(result.notes).toEqual([expect.stringContaining("README.md:1")]);
  expect(world.read("knowledge/_pending/concepts/b.md")).toContain("More on [[retries]].");
  await world.json(["undo"]);
  expect(readTree(world.root)).toEqual(before);
});

test.each([
  [["a", "ops/new"], "knowledge/ops/new.md"],
  [["a", "b", "--merge"], B],
  [["a#Limits", "ops/new"], "knowledge/ops/new.md"],
])("after mv %j a drafted line is accepted into %s", async (args, file) => {
  const world = await createWorld({ files: FILES, init: false });
  draft(world, A, (text) => text.replace("\n\n## Other", "\n- Drafted.\n\n## Other"));
  await world.json(["mv", ...args]);
  expect(world.read(file)).not.toContain("Drafted.");
  await world.json(["review", "--accept"]);
  expect(world.read(file)).toMatch(/Three tries.*\n- Drafted\./);
});

test.each([
  [["a", "ops/new"], [expect.stringMatching(/^knowledge.alias.md is a symlink.*knowledge.ops.new.md/)]],
  [["a", "b", "--merge"], [expect.stringMatching(/^knowledge.alias.md is a symlink.*concepts.b.md/)]],
  [["a#Limits", "ops/new"], []],
])("mv %j names a symlink only if it is left leading nowhere", async (args, expected) => {
  const world = await createWorld({ files: FILES, init: false });
  fs.symlinkSync("concepts/a.md", `${world.root}/knowledge/alias.md`);
  const { notes } = await world.json(["mv", ...args]);
  expect(notes.filter((note) => note.includes("symlink"))).toEqual(expected);
});

test("a draft of an article with the new name stops the move", async () => {
  const world = await createWorld({ files: FILES, init: false });
  draft(world, "knowledge/concepts/new.md", () => "# New\n");
  const { code, stderr } = await world.cwm(["mv", "a", "new"]);
  expect(stderr).toContain("A draft is in the way");
  expect(code).toBe(1);
});

test("after a merge, forget removes the compiled line, and the title and summary that came from it", async () => {
  const world = await createWorld({ files: { [B]: "# B\n\nMine.\n" } });
  const { id } = await world.json(["note", "Invoices are monthly."]);
  await world.json(["compile"]);
  await world.json(["mv", "facts", "b", "--merge"]);
  const { stillCited } = await world.json(["forget", id]);
  expect(world.read(B)).toBe("# B\n\nMine.\n");
  expect(stillCited).toEqual([]);
});

test("in team mode a move is a commit on the user's branch", async () => {
  const world = await createWorld({ files: FILES, init: ["--team"] });
  world.commit();
  await world.json(["mv", "a", "ops/retries"]);
  expect(world.git(["status", "--porcelain"])).toBe("");
  expect(world.git(["show", `cwm/dev-one:${B}`])).toContain("../ops/retries.md#limits");
});

function fix(world) {
  const project = world.project();
  const plan = planFixes(project);
  transact(project, () => perform(project, { kind: "fix", changes: plan.changes }));
  return plan;
}

test("fixes follow git's renames and mend letter case, but leave what is curated or in doubt", async () => {
  const kept = "[[nowhere]] [[Twin]] [[pair]]\n\n<!-- curated:start -->\n[[old]]\n<!-- curated:end -->\n";
  const world = await createWorld({
    init: false,
    files: {
      "src/retry.ts": "export const tries = 3;\n",
      "knowledge/img/Chart.png": "",
      "knowledge/gone/old.md": "# Old\n\nSome words.\n",
      "knowledge/x/twin.md": "",
      "knowledge/x/pair.md": "One.\n",
      "knowledge/y/pair.md": "Another.\n",
      "knowledge/y/twin.md": "",
      "knowledge/top.md": "# Top\n\n[code](../README.md)\n",
      [B]: "# B\n",
      [A]: `[[old#H|x]] [o](../gone/old.md) [c](../../src/retry.ts#L1) [[B]] [b](../Concepts/B.md) ![i](../img/chart.png)\r\n\r\n${kept}`,
    },
  });
  world.git(["mv", "knowledge/gone/old.md", "knowledge/concepts/mid.md"]);
  for (const dir of ["x", "y"]) world.git(["mv", `knowledge/${dir}/pair.md`, `knowledge/${dir}/${dir}.md`]);
  world.git(["mv", "knowledge/top.md", "knowledge/concepts/top.md"]);
  world.git(["mv", "src/retry.ts", "src/backoff.ts"]);
  world.commit();
  world.git(["mv", "knowledge/concepts/mid.md", "knowledge/concepts/new.md"]);
  const before = readTree(world.root);
  fix(world);
  expect(world.read(A)).toBe(
    `[[new#H|x]] [o](new.md) [c](../../src/backoff.ts#L1) [[b]] [b](../concepts/b.md) ![i](../img/Chart.png)\r\n\r\n${kept}`,
  );
  expect(world.read("knowledge/concepts/top.md")).toContain("[code](../../README.md)");
  expect(planFixes(world.project()).fixes).toEqual([]);
  await world.json(["undo"]);
  expect(readTree(world.root)).toEqual(before);
});

test("a path that only moved is mended, and forget still knows the line as compiled", async () => {
  const words = "Tries are counted in `src/retry.ts:1`.";
  const entry = entryText("aaaaaaaa", "Something else.");
  const mark = { result: "used", written: [{ print: fingerprint(words), notes: [1] }] };
  const world = await createWorld({
    init: false,
    files: {
      "src/retry.ts": "export const tries = 3;\n",
      [A]: `# A\n\nMine.\n\n- ${words} ${cite("aaaaaaaa")}\n`,
      [LOG]: markEntries(LOG, entry, new Map([[entryKey(parseLog(LOG, entry)[0]), mark]])),
    },
  });
  world.git(["mv", "src/retry.ts", "src/backoff.ts"]);
  world.commit();
  expect(fix(world).fixes).toEqual([{ path: A, line: 5, from: "src/retry.ts:1", to: "src/backoff.ts:1" }]);
  await world.json(["forget", "aaaaaaaa"]);
  expect(world.read(A)).toBe("# A\n\nMine.\n");
});
