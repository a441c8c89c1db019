// The one merge: its examples, and its properties.
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { blockEdits, invert, newlyCited, rebase } from "../../src/history/rebase.ts";
import { parseArticle } from "../../src/wiki/article.ts";
import { addToSection } from "../../src/wiki/article-edit.ts";
import { sharedParser } from "../../src/wiki/markdown.ts";
import { cite, entryText } from "../support/wiki.ts";

const [A, B, C] = ["aaaaaaaa", "bbbbbbbb", "cccccccc"];
const citeAll = (...ids) => `(${ids.map((id) => cite(id).slice(1, -1)).join(", ")})`;
const FILE = "knowledge/concepts/a.md";
const OTHER = "knowledge/concepts/b.md";
const DEEPER = "knowledge/concepts/deep/b.md";
const deeper = (text) => text.replaceAll("](../../", "](../../../");
const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

/** The changes that lead from one set of files to another. */
const diff = (before, after) =>
  Object.keys({ ...before, ...after }).map((file) => ({
    file,
    before: before[file] ?? null,
    after: after[file] ?? null,
  }));

function run(changes, files, options) {
  const onto = { read: (file) => files[file] ?? null, articles: () => Object.keys(files) };
  const rebased = rebase(changes, onto, options);
  const written = { ...files, ...Object.fromEntries(rebased.changes.map(({ file, after }) => [file, after])) };
  return { ...rebased, files: Object.fromEntries(Object.entries(written).filter(([, text]) => text !== null)) };
}

/** For one article, whose title is left out of the three texts. */
function merge(before, after, current, options) {
  const filesOf = (body) => ({ [FILE]: `# T\n\n${body}\n` });
  const { files, conflicts } = run(diff(filesOf(before), filesOf(after)), filesOf(current), options);
  return { body: files[FILE].slice(5, -1), conflicts };
}

describe("one article", () => {
  test.each([
    ["two additions at one place", "- Old.", "- Old.\n- Mine.", "- Old.\n- Theirs.", "- Old.\n- Theirs.\n- Mine."],
    ["another list marker", "- One.\n- Two.", "- One!\n- Two.\n- New.", "* One.\n* Two.", "* One!\n* Two.\n* New."],
    ["a wrapped line", "- It stops at 3.", "- It stops at 4.", "- It stops\n  at 3.", "- It stops at 4."],
    ["a renamed heading", "## B\n- Two.", "## B\n- Two.\n- New.", "## C\n- Two.", "## C\n- Two.\n- New."],
    ["a heading that I rename", "## B\n- Two.", "## C\n- Two.", "## B\n- Two.\n- New.", "## C\n- Two.\n- New."],
    ["a deleted section", "Top.\n\n## B\n- Two.", "Top.\n\n## B\n- Two.\n- New.", "Top.", "Top.\n\n## B\n- New."],
    ["items nested at the place", "- A.", "- A.\n- Mine.", "- A.\n  - Below.", "- A.\n  - Below.\n- Mine."],
    [
      "a line that I move and they correct",
      "- A 1.\n- B.\n- C.",
      "- B.\n- C.\n- A 1.",
      "- A 2.\n- B.\n- C.",
      "- B.\n- C.\n- A 2.",
    ],
    [
      "the same words in another section",
      "## A\n- One.\n\n## B\n- Two.",
      `## A\n- One.\n\n## B\n- Two.\n- New. ${cite(A)}`,
      `## A\n- One.\n- New. ${cite(B)}\n\n## B\n- Two.`,
      `## A\n- One.\n- New. ${cite(B)}\n\n## B\n- Two.\n- New. ${cite(A)}`,
    ],
    [
      "a line that has moved to another section",
      "## A\n- One.\n- At 3.\n\n## B\n- Two.",
      "## A\n- One.\n- At 4.\n- New.\n\n## B\n- Two.",
      "## A\n- One.\n\n## B\n- Two.\n- At 3.",
      "## A\n- One.\n- New.\n\n## B\n- Two.\n- At 4.",
    ],
    [
      "one thing learnt twice",
      "- A.",
      `- A.\n- New. ${cite(A)}`,
      `- A.\n- New. ${cite(B)}`,
      `- A.\n- New. ${citeAll(B, A)}`,
    ],
    [
      "one of its two sources taken back",
      `- A.\n- New. ${cite(A)}`,
      "- A.",
      `- A.\n- New. ${citeAll(B, A)}`,
      `- A.\n- New. ${cite(B)}`,
    ],
    [
      "two entries that change different words",
      "- Retry 3 times, for 10 s.",
      `- Retry 4 times, for 10 s. ${cite(A)}`,
      `- Retry 3 times, for 20 s. ${cite(B)}`,
      `- Retry 4 times, for 20 s. ${citeAll(B, A)}`,
    ],
    [
      "my new link in their new words",
      "- See [x](x.md).",
      "- See [x](y.md).",
      "- Read [it](x.md).",
      "- Read [it](y.md).",
    ],
    [
      "their new link in my new words",
      "- See [[x]] at 3.",
      "- See [[x]] at 4.",
      "- See [[y]] at 3.",
      "- See [[y]] at 4.",
    ],
    ["a link's definition", "[x]\n\n[x]: x.md", "[x]\n\n[x]: y.md", "[x] too\n\n[x]: x.md", "[x] too\n\n[x]: y.md"],
    ["two rows of a table", "|k|\n|-|\n|a|\n|b|", "|k|\n|-|\n|A|\n|b|", "|k|\n|-|\n|a|\n|B|", "|k|\n|-|\n|A|\n|B|"],
    [
      "my line, which a reviewer has reworded",
      "- A.",
      `- A.\n- It stops at 3. ${cite(A)}`,
      `- A.\n- It always stops at 3. ${cite(A)}`,
      `- A.\n- It always stops at 3. ${cite(A)}`,
    ],
    [
      "curated text at the place",
      "- A.",
      "- A.\n- New.",
      "<!-- curated:start -->\n- A.\n<!-- curated:end -->",
      "<!-- curated:start -->\n- A.\n<!-- curated:end -->\n\n- New.",
    ],
  ])("%s", (_, before, after, current, body) => {
    expect(merge(before, after, current)).toEqual({ body, conflicts: [] });
  });

  test.each([
    ["reworded the line that I remove", `- A.\n- At 3. ${cite(A)}`, "- A.", `- A.\n- Never above 3. ${cite(A)}`],
    ["rewritten the line that I remove", `- A.\n- At 3. ${cite(A)}`, "- A.", "- A.\n- Other words."],
    ["reworded the line that I change", "- It stops at 3.", "- It stops at 4.", "- It never stops at 3."],
    ["deleted the line that I change", "- A.\n- At 3.", "- A.\n- At 4.", "- A."],
    ["nested an item in the line that I remove", "- A.\n- B.", "- A.", "- A.\n- B.\n  - Below."],
    ["curated the line", "- At 3.", "- At 4.", "<!-- curated:start -->\n- At 3.\n<!-- curated:end -->"],
  ])("it is a conflict, and their text stands, where they have %s", (_, before, after, current) => {
    expect(merge(before, after, current)).toEqual({ body: current, conflicts: [{ file: FILE, entries: [] }] });
  });

  const three = `- It stops at 4. ${cite(A)}\n- Same entry. ${cite(A)}\n- Another. ${cite(B)}`;

  test("an entry with one edit that conflicts is left out whole and named, and the others stay", () => {
    expect(merge("- It stops at 3.", three, "- It stops at 5.")).toEqual({
      body: `- It stops at 5.\n- Another. ${cite(B)}`,
      conflicts: [{ file: FILE, entries: [A] }],
    });
  });

  test("the edits that `keep` refuses are left out, with the heading that only they need", () => {
    const keep = (edit) => !newlyCited(edit).includes(A);
    const after = `${three}\n\n## New\n- More. ${cite(A)}`;
    expect(merge("- It stops at 3.", after, "- It stops at 3.", { keep })).toEqual({
      body: `- It stops at 3.\n- Another. ${cite(B)}`,
      conflicts: [],
    });
  });

  test("a new summary is taken, unless they have changed it too", () => {
    const page = (summary, more = "") => ({ [FILE]: `---\nsummary: ${summary}\n---\n# T\n${more}` });
    const changes = diff(page("Old"), page("Mine"));
    expect(run(changes, page("Old", "\nMore.\n")).files).toEqual(page("Mine", "\nMore.\n"));
    expect(run(changes, page("Theirs"))).toMatchObject({ changes: [], conflicts: [] });
  });
});

describe("an inverse", () => {
  const created = `---\ntitle: T\n---\n# T\n\n## Limits\n\n- At 3. ${cite(A)}\n`;
  const undo = invert(diff({}, { [FILE]: created }));

  test("deletes the article that was created, also once it is formatted and moved", () => {
    expect(run(undo, { [DEEPER]: windows(deeper(created).replace("- At", "* At")) }).files).toEqual({});
  });

  test("leaves a person's section, and takes out the heading that is left empty", () => {
    expect(run(undo, { [FILE]: `${created}\n## Mine\n\nWords.\n` }).files).toEqual({
      [FILE]: "---\ntitle: T\n---\n# T\n\n## Mine\n\nWords.\n",
    });
  });

  test("leaves the heading that another line stands under", () => {
    expect(run(undo, { [FILE]: `${created}- Mine.\n` }).files[FILE]).toBe(created.replace(/- At.*/, "- Mine."));
  });

  test("restores a replaced line with its old sources, where the line has moved to", () => {
    const [old, now] = [`- At 3, see [c](c.md). ${cite(A)}`, `- At 4, see [c](c.md). ${citeAll(A, B)}`];
    const page = (line) => `# T\n\n${line}\n`;
    const moved = (line) => ({ [DEEPER]: deeper(page(line)).replace("(c.md)", "(../c.md)") });
    expect(run(invert(diff({ [FILE]: page(old) }, { [FILE]: page(now) })), moved(now)).files).toEqual(moved(old));
  });
});

describe("changes that move text", () => {
  const text = `---\nsummary: Of limits and traps\n---\n# T\n\n## Limits\n- At 3. ${cite(A)}\n- Slow. ${cite(B)}\n\n## Traps\n- A trap.\n`;
  const move = diff({ [FILE]: text }, { [DEEPER]: deeper(text) });
  const split = (whole) => ({
    [FILE]: whole.replace(/## Limits.*?\n\n/s, "→ [Limits](b.md)\n\n"),
    [OTHER]: /# Limits.*?\n(?=\n)/s.exec(whole)[0],
  });
  const edits = [
    ["corrected a line", text.replace("At 3", "At 4")],
    ["deleted a line", text.replace(/- At 3.*\n/, "")],
    ["added a line", text.replace("- Slow", `- New. ${cite(C)}\n- Slow`)],
    ["added a section", `${text}\n## More\n- New. ${cite(C)}\n`],
    ["changed the summary", text.replace("Of limits", "Of bounds")],
  ];

  test.each([...edits, ["other line ends", windows(text)]])("a move takes along that they have %s", (_, current) => {
    expect(run(move, { [FILE]: current })).toMatchObject({ conflicts: [] });
    expect(run(move, { [FILE]: current }).files).toEqual({ [DEEPER]: deeper(current) });
  });

  test.each(edits)("a split takes along that they have %s", (_, current) => {
    expect(run(diff({ [FILE]: text }, split(text)), { [FILE]: current }).files).toEqual(split(current));
  });

  test.each(edits)("my edit follows their split, where I have %s", (_, mine) => {
    expect(run(diff({ [FILE]: text }, { [FILE]: mine }), split(text)).files).toEqual(split(mine));
  });

  const into = "# Into\n\n## Traps\n- Another trap.\n";
  const joined = (whole) => ({
    [OTHER]: `${into}- A trap.\n\n## T\n\n${/summary: (.*)/.exec(whole)[1]}\n\n${/## Limits.*?\n(?=\n)/s.exec(whole)[0]}`,
  });
  const join = diff({ [FILE]: text, [OTHER]: into }, joined(text));

  test.each(edits.toSpliced(3, 1))("a merge takes along that they have %s", (_, current) => {
    expect(run(join, { [FILE]: current, [OTHER]: into }).files).toEqual(joined(current));
  });

  test.each([
    ["move", move],
    ["split", diff({ [FILE]: text }, split(text))],
    ["merge", join],
  ])("a %s revives nothing of an article that they have deleted", (name, changes) => {
    expect(run(changes, name === "merge" ? { [OTHER]: into } : {}).changes).toEqual([]);
  });

  test("a move is no edit of a block", () => {
    expect(blockEdits(move)).toEqual([]);
  });

  test("each version of a page is parsed once, however many of its links change", () => {
    const page = (to) => `# T\n\n${Array.from({ length: 500 }, (_, n) => `- Line ${n}: [x](${to}).\n`).join("")}`;
    const parse = vi.spyOn(sharedParser(), "parse");
    const edited = (to) => ({ [FILE]: page(to).replace("Line 7:", "Row 7:") });
    expect(run(diff({ [FILE]: page("x.md") }, { [FILE]: page("y.md") }), edited("x.md")).files).toEqual(edited("y.md"));
    expect(parse).toHaveBeenCalledTimes(3);
    parse.mockRestore();
  });
});

describe("a log", () => {
  const LOG = "daily/2026-01-01.md";
  const log = (...ids) => ({ [LOG]: `# 2026-01-01\n\n${ids.map((id) => entryText(id, `Of ${id}.`)).join("")}` });

  test("keeps its line ends and another's entry where one is deleted", () => {
    const { files } = run(diff(log(A, B), log(B)), { [LOG]: windows(log(A, B, C)[LOG]) });
    expect(files[LOG]).toBe(windows(log(B, C)[LOG]));
  });

  test("holds two entries that were added at one place, each once", () => {
    const changes = diff(log(A), log(A, B));
    expect(run(changes, log(A, C)).files).toEqual(log(A, C, B));
    expect(run(changes, log(A, C, B)).changes).toEqual([]);
  });

  test("holds both sides' changes, and conflicts only where both change one line", () => {
    const base = Array.from({ length: 8 }, (_, n) => `line ${n}\n`);
    const filesOf = (lines) => ({ [LOG]: lines.join("") });
    fc.assert(
      fc.property(fc.nat(7), fc.nat(7), fc.boolean(), (theirs, mine, adds) => {
        const edit = (lines) => lines.toSpliced(mine, adds ? 0 : 1, "mine\n");
        const current = base.with(theirs, "theirs\n");
        const { files, conflicts } = run(diff(filesOf(base), filesOf(edit(base))), filesOf(current));
        const clashes = !adds && mine === theirs;
        expect(conflicts).toHaveLength(clashes ? 1 : 0);
        expect(files).toEqual(filesOf(clashes ? current : edit(current)));
      }),
    );
  });
});

describe("properties", () => {
  const SEED = { seed: 18, numRuns: 200 };
  const HEADINGS = ["Limits", "Traps", "Owners"];
  const sections = fc
    .subarray(HEADINGS)
    .chain((names) => fc.tuple(...names.map((name) => fc.tuple(fc.constant(name), fc.integer({ min: 1, max: 3 })))));
  const article = sections.map((all) => {
    const lines = (name, size) =>
      Array.from({ length: size }, (_, n) => `- ${name}${n} holds value${n}.${n % 2 ? ` ${cite(C)}` : ""}\n`);
    const body = all.map(([name, size]) => `\n## ${name}\n\n${lines(name, size).join("")}`);
    return `---\nsummary: What the service does\n---\n# T\n\nAn opening paragraph.\n${body.join("")}`;
  });
  const steps = fc.array(
    fc.record({ kind: fc.constantFrom("add", "prose", "replace", "remove"), heading: fc.constantFrom(...HEADINGS) }),
    { minLength: 1, maxLength: 4 },
  );
  /** Each writer changes or removes only the line with its own number, and adds anywhere. */
  const edit = (text, all, id, own) =>
    all.reduce((before, { kind, heading }, n) => {
      const line = new RegExp(`^- ${heading}${own} holds.*\n`, "m");
      if (kind === "remove") return before.replace(line, "");
      if (kind === "replace")
        return before.replace(line, `- ${heading}${own} now has more. ${own % 2 ? citeAll(C, id) : cite(id)}\n`);
      const added = `${kind === "add" ? "- " : ""}Fact${n}${id[0]} of ${heading}. ${cite(id)}`;
      return addToSection(parseArticle(before), heading, [added]);
    }, text);
  const format = (text) => windows(text.replace(/^- /gm, "* "));
  const later = fc.constantFrom(
    (text) => ({ [FILE]: text }),
    (text) => ({ [FILE]: format(text) }),
    (text) => ({ [DEEPER]: deeper(text) }),
    (text) => ({ [DEEPER]: format(deeper(text)) }),
    (text) => ({ [FILE]: `${text}\n## A person's\n\nOwn words.\n` }),
    (text) => ({ [FILE]: text.replace("An opening", "A reworded") }),
  );
  const operation = (before, all) => diff({ [FILE]: before }, { [FILE]: edit(before, all, A, 1) });
  const statements = (text) =>
    parseArticle(text)
      .blocks.filter(({ heading }) => !heading)
      .map(({ section, text: line }) => `${section} ${line}`)
      .sort();

  test("an operation and then its inverse change nothing, across a person's edits, a formatter and a move", () => {
    fc.assert(
      fc.property(article, steps, later, (before, all, pass) => {
        const changes = operation(before, all);
        const { files, conflicts } = run(invert(changes), pass(changes[0].after));
        expect(conflicts).toEqual([]);
        expect(files).toEqual(pass(before));
      }),
      SEED,
    );
  });

  test("an inverse leaves all that a later operation did", () => {
    fc.assert(
      fc.property(article, steps, steps, (before, mine, theirs) => {
        const changes = operation(before, mine);
        const { files, conflicts } = run(invert(changes), { [FILE]: edit(changes[0].after, theirs, B, 2) });
        expect(conflicts).toEqual([]);
        expect(statements(files[FILE])).toEqual(statements(edit(before, theirs, B, 2)));
      }),
      SEED,
    );
  });

  test("two operations, one rebased on the other, leave each line once under its own heading", () => {
    fc.assert(
      fc.property(article, steps, steps, (before, mine, theirs) => {
        const current = edit(before, theirs, B, 2);
        const { files, conflicts } = run(operation(before, mine), { [FILE]: current });
        const headings = files[FILE].match(/^#.*/gm);
        expect(conflicts).toEqual([]);
        expect(statements(files[FILE])).toEqual(statements(edit(current, mine, A, 1)));
        expect(headings).toEqual([...new Set(headings)]);
      }),
      SEED,
    );
  });

  test("two people who create one article under two titles share it", () => {
    fc.assert(
      fc.property(steps, steps, (mine, theirs) => {
        const current = edit("# Theirs\n", theirs, B, 2);
        const { files } = run(diff({}, { [FILE]: edit("# Mine\n", mine, A, 1) }), { [FILE]: current });
        const headings = files[FILE].match(/^#.*/gm);
        expect(statements(files[FILE])).toEqual(statements(edit(current, mine, A, 1)));
        expect(headings).toEqual([...new Set(headings)]);
      }),
      SEED,
    );
  });

  test("to rebase twice is to rebase once, with conflicts too", () => {
    fc.assert(
      fc.property(article, steps, steps, fc.nat(2), later, (before, mine, theirs, own, pass) => {
        const changes = operation(before, mine);
        const once = run(changes, pass(edit(before, theirs, B, own)));
        expect(run(changes, once.files).changes).toEqual([]);
      }),
      SEED,
    );
  });

  describe("for any three versions of two articles", () => {
    const BLOCKS = [
      ...["# T", "## A", "## B", "### C", "---", "> Quoted.", "[x]: x.md", "```\ncode\n```", "|k|\n|-|\n|v|"],
      ...["- Yes.", "- Yes.", "  - Nested.", "1. A step.", "Some prose.", "More prose.", `- Cited. ${cite(A)}`],
    ];
    const page = fc.option(fc.shuffledSubarray(BLOCKS, { minLength: 1 }).map((blocks) => `${blocks.join("\n\n")}\n`));
    const files = fc
      .tuple(page, page)
      .map(([one, other]) => ({ ...(one && { [FILE]: one }), ...(other && { [OTHER]: other }) }));

    test("changes are made exactly where nothing else has changed", () => {
      fc.assert(
        fc.property(files, files, (before, after) => {
          expect(run(diff(before, after), before).files).toEqual(after);
        }),
        SEED,
      );
    });

    test("changes that are made already change nothing", () => {
      fc.assert(
        fc.property(files, files, (before, after) => {
          expect(run(diff(before, after), after)).toMatchObject({ changes: [], conflicts: [] });
        }),
        SEED,
      );
    });

    test("a line that only they have written stays, once", () => {
      fc.assert(
        fc.property(files, files, files, (before, after, current) => {
          const own = { ...current, [FILE]: `${current[FILE] ?? ""}\nTheir very own sentence.\n` };
          const texts = Object.values(run(diff(before, after), own).files);
          expect(texts.join("").match(/Their very own sentence/g)).toHaveLength(1);
        }),
        SEED,
      );
    });
  });
});
