// Triggers, from the frontmatter to a push, and out again. The model is scripted.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { oneLine } from "../../src/base/text.ts";
import { invert, rebase } from "../../src/history/rebase.ts";
import { splitFrontmatter } from "../../src/wiki/frontmatter.ts";
import { editTriggers, triggersOf } from "../../src/wiki/triggers.ts";
import { ARTICLE, inTurn, SEED } from "../support/plans.ts";
import { cite } from "../support/wiki.ts";
import { createWorld, readTree } from "../support/world.ts";

const page = (yaml) => `---\n${yaml}\n---\n\n# T\n`;
const FORMS = [
  "triggers:\n  - one thing\n  - other",
  "triggers:\n- one thing\n\n# why\n- 'other' # note\ntags: [x]",
  'summary: S\nTriggers: [one thing, "other"]',
  "triggers:\n  [\n    one thing,\n    other,\n  ]",
  "title: broken: yaml\ntriggers: one thing, other",
  "triggers:\n  - one\n    thing\n  - other",
];

describe("the field", () => {
  test.each(FORMS)("is read from %j, also with CRLF and a BOM", (yaml) => {
    for (const text of [page(yaml), `\uFEFF${page(yaml).replaceAll("\n", "\r\n")}`]) {
      expect(triggersOf(text)).toEqual(["one thing", "other"]);
      expect(triggersOf(editTriggers(text, ["other"], ["z"]))).toEqual(["one thing", "z"]);
    }
  });

  test.each(["triggers:\n  on: push", "triggers: [a", "triggers: *alias", "{ title: T }"])(
    "%j is left alone",
    (yaml) => {
      expect(editTriggers(page(yaml), [], ["new"])).toBe(page(yaml));
    },
  );

  test("any phrases are written as valid YAML, and taking them out restores each byte", () => {
    const phrases = fc.uniqueArray(fc.string({ minLength: 1 }).map(oneLine).filter(Boolean), { minLength: 1 });
    const texts = fc.constantFrom("# T\n", page("summary: S"), page(FORMS[0]), page(FORMS[1]));
    fc.assert(
      fc.property(texts, phrases, (text, added) => {
        const edited = editTriggers(text, [], added);
        expect(parse(splitFrontmatter(edited).yaml).triggers.sort()).toEqual([...triggersOf(text), ...added].sort());
        expect(editTriggers(edited, added)).toBe(text);
      }),
      { seed: 1 },
    );
  });
});

describe.each([["# T\n\n- Old.\n"], [`${page("summary: S")}\n- Old.\n`], [`${page(FORMS[0])}\n- Old.\n`]])(
  "a rebase on %j",
  (base) => {
    const learn = (text, word, id) => `${editTriggers(text, [], [word])}- About ${word}. ${cite(id.repeat(8))}\n`;
    const mine = [{ file: ARTICLE, before: base, after: learn(base, "mine", "a") }];
    const onto = (changes, text, options) =>
      rebase(changes, { read: () => text, articles: () => [ARTICLE] }, options).changes[0]?.after ?? text;

    test("keeps the triggers of both sides", () => {
      const merged = onto(mine, learn(base, "theirs", "b"));
      expect(parse(splitFrontmatter(merged).yaml).triggers.sort()).toEqual(
        [...triggersOf(base), "mine", "theirs"].sort(),
      );
    });

    test("undoes only its own", () => {
      expect(onto(invert(mine), learn(mine[0].after, "theirs", "b"))).toBe(learn(base, "theirs", "b"));
    });

    test("takes none from a line that stays", () => {
      expect(onto(invert(mine), mine[0].after, { keep: () => false })).toBe(mine[0].after);
    });

    test("brings none for a line that is left out", () => {
      const both = [{ ...mine[0], after: learn(mine[0].after, "private", "c") }];
      expect(onto(both, base, { keep: ({ text }) => !text.includes("private") })).not.toContain("private");
    });
  },
);

describe("compile", () => {
  const VAULT = "knowledge/concepts/vault.md";
  const add = (path, text, triggers) => ({ op: "add", path, heading: "Known", text, notes: [1], triggers });
  async function learn(world, text, ...edits) {
    const { id } = await world.json(["note", text]);
    world.api.script.compile = inTurn({ edits });
    await world.json(["compile"]);
    return id;
  }
  async function withVault() {
    const world = await createWorld({ files: SEED });
    const create = { op: "create", path: "concepts/vault.md", title: "Vault", summary: "The vault" };
    const text = "The vault opens on Sundays.";
    const triggers = ["withdraw gold bars", "Withdraw gold bars", "<img src=x>", ""];
    return { world, id: await learn(world, text, { ...create, triggers }, add(create.path, text)) };
  }
  const everything = (world) => JSON.stringify([readTree(world.root), readTree(world.project().stateDir)]);

  test("writes the fit ones, and pushes and search find the article by them", async () => {
    const { world } = await withVault();
    expect(triggersOf(world.read(VAULT))).toEqual(["withdraw gold bars"]);
    const { lines } = await world.json(["recall", "--prompt", "how do I withdraw my gold bars?"]);
    expect(lines.map(({ text }) => text)).toEqual(["The vault opens on Sundays."]);
    expect((await world.json(["search", "gold"])).hits[0].path).toBe(VAULT);
  });

  test("keeps the old ones, and forget takes only those of its note", async () => {
    const { world, id } = await withVault();
    const text = "The guard has the key.";
    const second = await learn(world, text, add("concepts/vault.md", text, ["locked out"]));
    expect(triggersOf(world.read(VAULT))).toEqual(["locked out", "withdraw gold bars"]);
    await world.json(["forget", id]);
    expect(triggersOf(world.read(VAULT))).toEqual(["locked out"]);
    expect(everything(world)).not.toContain("gold");
    await world.json(["forget", second]);
    expect(everything(world)).not.toContain("locked out");
  });

  test("a merge keeps them, and forget finds them there", async () => {
    const { world, id } = await withVault();
    world.write({ [ARTICLE]: editTriggers(SEED[ARTICLE], [], ["by hand"]) });
    await world.json(["mv", "concepts/vault.md", "concepts/facts.md", "--merge"]);
    expect(triggersOf(world.read(ARTICLE))).toEqual(["by hand", "withdraw gold bars"]);
    await world.json(["forget", id]);
    expect(triggersOf(world.read(ARTICLE))).toEqual(["by hand"]);
    expect(everything(world)).not.toContain("gold");
  });

  test("forget takes one whose line has gone, and an article that held nothing else", async () => {
    const { world, id } = await withVault();
    const text = "It rests at night.";
    const other = await learn(world, text, add("concepts/facts.md", text, ["quiet after dark"]));
    world.write({ [ARTICLE]: world.read(ARTICLE).replace(/- It rests.*\n/, "") });
    await learn(world, "It is green.", add("concepts/facts.md", "It is green."));
    for (const each of [other, id]) await world.json(["forget", each]);
    expect(world.read(ARTICLE)).toMatch(/^# Facts/);
    expect(everything(world)).not.toMatch(/gold|after dark/);
  });
});
