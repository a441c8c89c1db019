// A correction, from its flush to its compile. The model is scripted.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseArticle, statementsOf } from "../../src/wiki/article.ts";
import { withCorrections } from "../../src/wiki/corrections.ts";
import { fingerprint } from "../../src/wiki/fingerprint.ts";
import { parseNotes, renderNote } from "../../src/wiki/notes.ts";
import { ARTICLE, inTurn, replace } from "../support/plans.ts";
import { assistantLine, createSession } from "../support/transcript.ts";
import { createWorld } from "../support/world.ts";

const OLD = "Refunds wait three days before the payout.";
const NEW = "Refunds wait five days before the payout.";
const page = (line) => `# Facts\n\n## Known\n\n- ${line}\n- Mail goes out at noon.\n`;
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
const found = async (world) => JSON.stringify((await world.json(["search", "three days"])).hits);

/** A session in which the user corrects whatever flush is shown about refunds. Gives the entry's id. */
async function correct(world, { status = "confirmed", at = undefined, quote = "the wiki is wrong" } = {}) {
  world.api.script.flush = ({ text }) => {
    const corrects = [...text.matchAll(/^(\d+)\. Refunds/gm)].map(([, number]) => Number(number));
    return { output: { title: "Refunds", notes: [{ kind: "decision", status, text: NEW, quote, corrects }] } };
  };
  const session = createSession(world, ["No, the wiki is wrong: refunds now wait five days."], { at });
  await world.end(session.add(assistantLine("I think that it is five.")));
  return /id="(\w+)"[^#]*five days/.exec(world.logs())[1];
}

const WIKIS = {
  "a compiled line": async () => {
    const world = await createWorld();
    await world.json(["note", OLD]);
    await world.json(["compile"]);
    return world;
  },
  "a person's line": () => createWorld({ files: { [ARTICLE]: page(OLD) } }),
};

describe.each(Object.entries(WIKIS))("%s", (_, setUp) => {
  test("is found by its words, and is shown as corrected until the note is forgotten", async () => {
    const world = await setUp();
    const id = await correct(world);
    expect(await found(world)).toContain(`${OLD} (corrected: ${NEW})`);
    expect((await world.start()).context).toContain(`${OLD} (corrected: ${NEW})`);
    const pushed = await world.cwm(["recall", "--prompt", "how many days do refunds wait before the payout?"]);
    expect(pushed.stdout).toContain(`${OLD} (corrected: ${NEW})`);
    expect(world.read(ARTICLE)).not.toContain("corrected");
    await world.json(["forget", id]);
    expect((await world.start()).context).not.toContain("corrected");
  });

  test("says that it is to be replaced, before and after the plan is compiled", async () => {
    const world = await setUp();
    await correct(world, { status: "planned" });
    expect(await found(world)).toContain(`${OLD} (to be replaced: ${NEW})`);
    const before = world.read(ARTICLE);
    await world.json(["compile"]);
    expect(world.read(ARTICLE)).toContain(`${OLD} (to be replaced)`);
    expect(world.read(ARTICLE)).toContain(`${NEW} (planned)`);
    await world.json(["undo"]);
    expect(world.read(ARTICLE)).toBe(before);
  });

  test("is doubted where the plan only adds the correction beside it", async () => {
    const world = await setUp();
    await correct(world);
    await world.json(["compile"]);
    expect(world.read(ARTICLE)).toContain(`${OLD} (doubted: a later note corrects this)`);
  });
});

test("a note that is not compiled yet is shown to flush, and can be corrected", async () => {
  const world = await createWorld();
  const { id } = await world.json(["note", OLD]);
  await correct(world);
  expect(world.logs()).toContain(`corrects ${id} note 1`);
  expect((await world.start()).context).toContain(`${OLD} (corrected: ${NEW})`);
});

test("only the user's words correct a rule", async () => {
  const world = await createWorld({ files: { [ARTICLE]: page(`${OLD} (rule)`) } });
  await correct(world, { quote: "I think that it is five" });
  expect(await found(world)).not.toContain("corrected");
});

test.each([
  ["today", 0, OLD],
  ["before that session, and moved today", 40, NEW],
])("an old session meets a line that a person committed %s", async (_, age, standing) => {
  const world = await createWorld();
  world.write({ "knowledge/first.md": page(OLD) });
  world.commit("By hand", { env: { GIT_AUTHOR_DATE: daysAgo(age) } });
  await world.json(["mv", "first", "concepts/facts"]);
  world.commit("Move");
  await correct(world, { at: daysAgo(25) });
  expect((await found(world)).includes("corrected:")).toBe(standing === NEW);
  world.api.script.compile = inTurn({ edits: [replace(OLD, NEW)] }, { edits: [{ op: "skip", notes: [1] }] });
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toContain(standing);
});

test("a plan that drops a line's reason is told so, once", async () => {
  const reason = "because the bank settles disputes late";
  const line = OLD.replace(".", `, ${reason}.`);
  const world = await createWorld({ files: { [ARTICLE]: page(line) } });
  await world.json(["note", NEW]);
  world.api.script.compile = inTurn({ edits: [replace(line, NEW)] }, { edits: [replace("three", "five")] });
  await world.json(["compile"]);
  expect(world.api.of("compile")[1].text).toMatch(/<cwm-reasons>\n.*the bank settles disputes late/);
  expect(world.read(ARTICLE)).toContain(`five days before the payout, ${reason}.`);
});

test("the label changes no line number and no statement's words, whatever the note says", () => {
  const text = `# T\n\nProse that\nis wrapped.\n\n- An item. (rule)\n  - Nested.\n\n| a | b |\n|---|---|\n| c | d |\n\n\`\`\`\ncode\n\`\`\`\n\n## End\n`;
  const statements = (each) => statementsOf(parseArticle(each));
  fc.assert(
    fc.property(fc.constantFrom(...statements(text)), fc.stringMatching(/^a[a-z()|*#\n ]{0,20}$/), (block, words) => {
      const note = { status: "confirmed", byUser: true, text: words, correctsLines: [fingerprint(block.words)] };
      const corrections = { notes: [{ ...note, entry: { id: "00000001", date: "2026-01-01" } }], cited: new Map() };
      const shown = statements(withCorrections({ path: "t.md", file: "/t.md", text }, corrections).text);
      expect(shown.map(({ start, words }) => [start, words])).toEqual(
        statements(text).map(({ start, words }) => [start, words]),
      );
      expect(shown.filter(({ labels }) => labels.corrected).map(({ start }) => start)).toEqual([block.start]);
    }),
  );
});

test("the lines that a note corrects come back from the log", () => {
  const note = { kind: "fact", status: "confirmed", byUser: true, text: "A.", correctsLines: ["9f2c1a", "000000"] };
  expect(parseNotes(renderNote(note))).toEqual([note]);
});

test("a correction holds while it waits in the drafts, though another note of its entry is accepted", async () => {
  const world = await createWorld({ files: { [ARTICLE]: page(OLD) } });
  const [quote, other] = ["the wiki is wrong", "Invoices are numbered by year."];
  const notes = [
    { kind: "decision", status: "confirmed", text: NEW, quote, corrects: [1] },
    { kind: "fact", status: "confirmed", text: other, quote: other },
  ];
  world.api.script.flush = inTurn({ title: "Refunds", notes });
  await world.end(createSession(world, [`No, ${quote}: refunds now wait five days. ${other}`]));
  const add = { op: "add", path: "concepts/facts.md", heading: "Invoices", text: other, notes: [2] };
  world.api.script.compile = inTurn({ edits: [replace(OLD, NEW), add] });
  await world.json(["compile", "--pending"]);
  const [correction, fact] = (await world.json(["review"])).notes.map(({ id }) => id);
  await world.json(["review", "--accept", fact]);
  expect(await found(world)).toContain(`${OLD} (corrected: ${NEW})`);
  await world.json(["review", "--reject", correction]);
  expect(await found(world)).not.toContain("(corrected");
});
