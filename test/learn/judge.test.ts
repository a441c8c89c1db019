// Whether the notes bear a plan out. The plans are written for these tests: they prove the rules, not a model's habits.
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diskTree } from "../../src/base/file-tree.ts";
import { checkPlan } from "../../src/learn/compile/check.ts";
import { findOldWording } from "../../src/learn/compile/overlooked.ts";
import { prepareRequest, readInstructions } from "../../src/learn/compile/request.ts";
import { readArticles } from "../../src/project/pages.ts";
import { namesIn } from "../../src/text/identifiers.ts";
import { scratchDir, writeFiles } from "../support/world.ts";

const OLD = "([2026-03-01](../../daily/2026-03-01.md#00000000))";
const NEW = "[2026-06-01](../../daily/2026-06-01.md#abcdef01)";
const A = "concepts/a.md";
const add = (text, more = {}) => ({ op: "add", path: A, heading: "Known", text, notes: [1], ...more });
const replace = (old, text) => ({ op: "replace", path: A, old, text, notes: [1], reason: "" });
const skip = { op: "skip", notes: [1], reason: "" };
const ARTICLE = `# Billing

## Known
- Refunds must not be retried, because the bank counts each try. ${OLD}
- \`retryCharge\` stops after 3 tries. ${OLD}
- Never push to main. (rule) ${OLD}
- Invoices will be signed. (planned) ${OLD}
- Возвраты не повторяются при ошибке банка. ${OLD}
`;

function run(note, edits, { files = {}, ...more } = {}) {
  const root = scratchDir();
  writeFiles(root, {
    [`knowledge/${A}`]: ARTICLE,
    "knowledge/concepts/b.md": "# Webhook delivery\n\nEach event comes twice.\n",
    ...files,
  });
  const wiki = {
    root,
    knowledgeDir: path.join(root, "knowledge"),
    dailyDir: path.join(root, "daily"),
    files: diskTree(root),
  };
  const { date = "2026-06-01", meta, ...given } = typeof note === "string" ? { text: note } : note;
  const entry = { id: "abcdef01", date, meta, file: path.join(wiki.dailyDir, `${date}.md`) };
  const notes = [{ kind: "fact", status: "confirmed", byUser: false, entry, ...given }];
  const { pages } = readArticles(wiki);
  const stale = more.staleLine
    ? [{ file: pages[0].file, line: more.staleLine, reason: "`retryCharge` was removed" }]
    : [];
  const workspace = { wiki, pages, provenance: new Map(), stale, instructions: readInstructions({ ...wiki, env: {} }) };
  const checked = checkPlan(workspace, notes, edits);
  return {
    ...checked,
    after: checked.changes[0]?.after,
    elsewhere: findOldWording(workspace, checked.effects, checked.changes).map((line) => `${line.path}:${line.line}`),
    prompt: prepareRequest("en", pages, notes, () => stale, workspace.instructions)([], "").prompt,
  };
}

test.each([
  ["The timeout is 30 seconds.", replace("must not", "must"), /"not"/],
  ["Refunds are logged to the audit table.", replace("must not be", "must be"), /"not"/],
  ["Failed charges are retried at night.", replace("must not be", "must be"), /"not"/],
  ["Refunds must not be retried, as that is not safe.", replace("must not", "must"), /"not"/],
  ["The timeout is 30 seconds.", replace("stops after", "never stops after"), /"not"/],
  ["Тайм-аут равен 30 секундам.", replace("не повторяются", "повторяются"), /"not"/],
  ["The worker does not send mail.", add("The worker sends mail."), /"not"/],
  ["It stops after 4 tries.", replace("stops after 3 tries.", "[rest unchanged]"), /left out/],
  [
    "It stops after 4 tries.",
    replace("stops after 3 tries.", "stops after 4 (rest of the line unchanged)"),
    /left out/,
  ],
  ["It stops after 4 tries.", replace("stops after 3 tries.", "stops after 4 ..."), /left out/],
  ["Повторов теперь нет.", replace("при ошибке банка.", "(остальное без изменений)"), /left out/],
  ["It stops after 4 tries.", replace("3 tries", "4 tries, by `MAX_TRIES`"), /`MAX_TRIES/],
  ["It stops after 4 tries.", add("It stops after 4 tries, see src/pay/limit.ts and 9f3c2ab."), /limit\.ts`, `9f3c2ab/],
  ["It stops after 4 tries.", replace("stops after 3 tries.", "[keep]"), /left out/],
  ["It stops after 4 tries.", replace("3 tries", "9 tries"), /number 9/],
  ["It stops after 4 tries.", add("It stops after 4 tries. Deploys happen on Friday evenings."), /do not say "Deploys/],
  [
    { text: "It stops after 2 tries.", date: "2026-02-01" },
    replace("3 tries", "2 tries"),
    /cannot correct a line of 2026-03-01/,
  ],
  [
    "The bot does push to main on release.",
    replace("Never push to main.", "The bot does push to main."),
    /user's rule/,
  ],
  ["Invoices will be signed.", add("Invoices will be signed."), /Replace the line/],
  [
    "The function is now `chargeAgain`.",
    { op: "rename", from: "retryCharge", to: "chargeAgain", notes: [1] },
    /has both `retryCharge` and/,
  ],
  ["`oldName` is now `newName`.", { op: "rename", from: "oldName", to: "newName", notes: [1] }, /no line/],
])("for the note %j, %j is sent back", (note, edit, fault) => {
  expect(run(note, [edit]).faults.join()).toMatch(fault);
});

test.each([
  [add("Cards are always charged twice on Sundays, see [B](b.md).", { notes: [] })],
  [add("[Webhook delivery](b.md): an event never comes twice.", { notes: [] })],
  [{ op: "retire", path: A, old: "stops after 3", notes: [], reason: "" }],
  [{ op: "doubt", path: A, old: "stops after 3", notes: [], reason: "old" }],
])("with no note, %j is sent back", (edit) => {
  expect(run("Chatter.", [skip, edit]).faults.join()).toMatch(/name the notes/);
});

test.each([
  [
    "Refunds are retried now that the bank removes duplicates.",
    replace(
      "must not be retried, because the bank counts each try",
      "are retried, because the bank removes duplicates",
    ),
  ],
  [
    "A second attempt at a refund is allowed from now on.",
    replace("must not be retried, because the bank counts each try", "may be retried"),
  ],
  [
    "`retryCharge` no longer stops: the queue limits it.",
    replace("stops after 3 tries", "does not stop, as the queue limits it"),
  ],
  [
    "Возвраты теперь можно повторять.",
    replace("must not be retried, because the bank counts each try", "may be retried"),
  ],
  ["Rückerstattungen werden nachts gebündelt verschickt.", add("Refunds are sent in one batch at night.")],
  [
    "We gave up on polling because it hammered the GitHub API.",
    add("Status arrives by push; polling was rejected for its load on GitHub's API."),
  ],
  ["The limit is now four tries.", replace("3 tries", "4 tries")],
  [
    "The API is unchanged by the move, and takes `[...args]`.",
    add("The move leaves the API unchanged. It takes `[...args]`."),
  ],
  [
    "`Policy.nextDelay()` in `src/pay/policy.ts` is capped at 10,000 ms.",
    add("`nextDelay` (`policy.ts`) caps the wait of `retryCharge` at 10000 ms, read/write alike."),
  ],
  [
    { text: "Pushing to main is fine for docs.", byUser: true },
    replace("Never push to main. (rule)", "Push to main only for docs. (rule)"),
  ],
  ["Invoices are signed now.", replace("Invoices will be signed. (planned) ⟦2026-03-01⟧", "Invoices are signed.")],
])("for the note %j, %j passes", (note, edit) => {
  expect(run(note, [edit])).toMatchObject({ faults: [], hold: undefined, changes: [{}] });
});

test.each(["See [Webhook delivery](b.md).", "[Webhooks](b.md): why each event comes twice", "[[b]]"])(
  "the link %j needs no note",
  (text) => {
    expect(run("Chatter.", [skip, add(text, { notes: [] })]).faults).toEqual([]);
  },
);

test.each([
  ["its article", "`retryCharge` stops after 3 tries", {}],
  ["another article", "Each event comes twice.", {}],
  ["CLAUDE.md", "Run the linter first.", { "CLAUDE.md": "# Rules\r\n\r\n* Run the linter first\r\n" }],
])("a line that %s has is not added again", (_, text, files) => {
  expect(run(text, [add(text)], { files })).toMatchObject({
    faults: [],
    changes: [],
    edits: [{ op: "skip", notes: [1] }],
  });
});

test("a line that differs by a sign is no duplicate, and one that is moved is kept", () => {
  const files = { [`knowledge/${A}`]: "## Known\n- Keep `x < 3`.\n" };
  expect(run("Keep `x > 3`.", [add("Keep `x > 3`.")], { files }).after).toContain("x > 3");
  const moved = run("Keep `x < 3`.", [add("Keep `x < 3`.", { heading: "Limits" }), replace("Keep `x < 3`.", "")], {
    files,
  });
  expect(moved.after).toMatch(/Limits\n\n- Keep `x < 3`/);
});

const FACTS = [
  "Redis holds the queue.",
  "Redis runs on one host.",
  "Redis evicts nothing.",
  "Redis is backed up nightly.",
  "Mail goes out at noon.",
  "Logs stay a month.",
];
const BY_HAND = { files: { [`knowledge/${A}`]: `## Known\n${FACTS.map((fact) => `- ${fact}\n`).join("")}` } };
const removing = (facts) => facts.map((fact) => replace(fact, ""));

test("removing a person's lines is held for review, unless there are few and the note is about them", () => {
  expect(run("The timeout is 30 seconds.", removing(FACTS), BY_HAND).hold).toMatch(/another matter/);
  expect(run("The timeout is 30 seconds.", [replace(FACTS[4], "The timeout is 30 seconds.")], BY_HAND).hold).toMatch(
    /Mail goes/,
  );
  expect(run("Redis is gone.", removing(FACTS.slice(0, 4)), BY_HAND).hold).toMatch(/4 sentences/);
  expect(run("Redis is gone.", removing(FACTS.slice(0, 3)), BY_HAND)).toMatchObject({ faults: [], hold: undefined });
});

const RENAME = "`retryCharge` is now `chargeAgain`.";
const FIVE_PLACES = {
  files: {
    "knowledge/concepts/b.md":
      "- Call `retryCharge()`.\n- retryCharge logs.\n\n<!-- curated:start -->\n`retryCharge`\n<!-- curated:end -->\n",
    "knowledge/index.md": "See `retryCharge`, not `retryChargeLater`.\n",
  },
};

test.each(["`chargeAgain` stops after 3 tries.", "`chargeAgain` (formerly `retryCharge`) stops after 3 tries."])(
  "after %j, the name's other places are found",
  (text) => {
    const { elsewhere } = run(RENAME, [replace("`retryCharge` stops after 3 tries.", text)], FIVE_PLACES);
    expect(elsewhere).toEqual(["concepts/b.md:1", "concepts/b.md:2", "concepts/b.md:5", "index.md:1"]);
  },
);

test("rename reaches every article, and leaves only what a person must edit", () => {
  const { changes, elsewhere } = run(
    RENAME,
    [{ op: "rename", from: "retryCharge", to: "chargeAgain", notes: [1] }],
    FIVE_PLACES,
  );
  expect(changes[1].after).toContain(`- Call \`chargeAgain()\`. (amended) (${NEW})\n`);
  expect(elsewhere).toEqual(["concepts/b.md:5", "index.md:1"]);
});

test("rename reaches the lines that its own plan adds, and its note may leave out the folder", () => {
  const edits = [{ op: "rename", from: "src/clean.go", to: "src/cleanup.go", notes: [1] }, add("It is a new name.")];
  const { after } = run("It is a new name: `clean.go` is `cleanup.go`. File: `src/clean.go`.", edits);
  expect(after).toContain("It is a new name. File: `src/cleanup.go`. ([");
});

test("a stale line is shown with its date and reason, and may be doubted or retired with no note", () => {
  const edit = (op) =>
    run("Chatter.", [skip, { op, path: A, old: "stops after 3", notes: [], reason: "it has gone" }], { staleLine: 5 });
  expect(edit("doubt").prompt).toContain("3 tries. ⟦2026-03-01, stale: `retryCharge` was removed⟧");
  expect(edit("doubt").after).toContain(`3 tries. (doubted: it has gone) ${OLD}`);
  expect(edit("retire").after).not.toContain("retryCharge");
});

test.each([
  [
    add("The lock outlives a crash."),
    "- The lock outlives a crash. Symptom: `lock held`. Files: `src/lock.ts`, `src/run.ts`. ([",
  ],
  [add("`src/lock.ts` says `lock held` after a crash."), "after a crash. Symptom: `lock held`. File: `src/run.ts`. (["],
  [
    replace("will be signed", "will be signed under the lock"),
    "the lock. Symptom: `lock held`. Files: `src/lock.ts`, `src/run.ts`. (planned) ([",
  ],
])("the symptom and files are kept in %j", (edit, line) => {
  const note = "The lock on invoices outlives a crash. Symptom: `lock held`. Files: `src/lock.ts`, `src/run.ts`.";
  expect(run(note, [edit]).after).toContain(line);
});

test("a line's own symptom and files outlast a new wording, and go with the line", () => {
  const line = "The lock will time out. Symptom: `lock held`. File: `src/lock.ts`. (planned)";
  const files = { [`knowledge/${A}`]: `## Known\n- Other.\n- ${line} ${OLD}\n` };
  const after = (old, text) => run("The lock times out.", [replace(old, text)], { files }).after;
  const confirmed = "- The lock times out. Symptom: `lock held`. File: `src/lock.ts`. ([";
  expect(after(line, "The lock times out.")).toContain(confirmed);
  expect(after("The lock will time out.", "The lock times out.")).toContain(confirmed);
  expect(after("The lock will time out.", "")).toBe("## Known\n- Other.\n");
});

test.each([
  ["Run the tests with `test:env`. (rule)", "Run the tests with `test:env`. Symptom: `Missing DB_URL`. (rule) (["],
  ["Run the tests with `test:env`. Symptom: `no token given`.", " Symptoms: `no token given`, `Missing DB_URL`. (["],
  [
    "Run the tests with `test:env`. File: `a.ts`. (unverified)",
    " Symptom: `Missing DB_URL`. File: `a.ts`. (unverified) ([",
  ],
])("a line that has the cure gains the symptom: %s", (line, gained) => {
  const files = { [`knowledge/${A}`]: `## Known\n- ${line} ${OLD}\n` };
  const edit = { op: "symptom", path: A, old: "Run the tests", notes: [1] };
  expect(run("The tests need their variables. Symptom: `Missing DB_URL`.", [edit], { files }).after).toContain(gained);
});

test("a stale line may go for a note in other words, without a review", () => {
  const retire = { op: "retire", path: A, old: "stops after 3", notes: [1], reason: "" };
  expect(run("The queue is now the only limit.", [retire]).hold).toMatch(/another matter/);
  expect(run("The queue is now the only limit.", [retire], { staleLine: 5 }).hold).toBeUndefined();
});

test("a note that corrects several lines gives its files to the first", () => {
  const edits = [replace("3 tries", "4 tries"), replace("each try", "each try, up to 4")];
  const { after } = run("The bank allows 4 tries of `retryCharge`. File: `src/pay.ts`.", edits);
  expect(after.match(/^.*src\/pay.*/gm)).toEqual([expect.stringContaining("stops after 4 tries")]);
});

test("only a rule note makes a rule", () => {
  expect(run({ text: "Use pnpm.", kind: "rule", byUser: true }, [add("Use pnpm.")]).after).toContain(
    "Use pnpm. (rule) (",
  );
  expect(run("Use pnpm.", [add("Use pnpm. (rule)")]).after).toContain("Use pnpm. ([");
});

test.each([
  [{ session: "git", commit: "9f3c2ab" }, "Use pnpm. From: commit 9f3c2ab. ("],
  [{ session: "document", document: "docs/0007.md" }, "Use pnpm. From: [docs/0007.md](../../docs/0007.md). ("],
])("a line from %j says so, and is held", (meta, line) => {
  expect(run({ text: "Use pnpm.", meta }, [add("Use pnpm.")])).toMatchObject({
    after: expect.stringContaining(line),
    hold: expect.any(String),
  });
});

test("names are told from words", () => {
  const text =
    "In src/a/b.ts, `Policy.nextDelay()` and MAX_TRIES (see 9f3c2ab, --dry-run) on GitHub, Node.js and/or macOS, e.g. `redis`.";
  expect(namesIn(text).sort()).toEqual(["--dry-run", "9f3c2ab", "MAX_TRIES", "nextDelay", "src/a/b.ts"]);
});

test("a note's own text always passes as its edit", () => {
  const word = fc.constantFrom(
    ..."not never the is retry retries refund 3 4.5 1,000 `a.b()` src/x.ts … ... unchanged [x] не возврат , . ( ) because".split(
      " ",
    ),
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 12 }), (words) => {
      const text = `Note ${words.join(" ")}`;
      expect(run(text, [add(text)]).faults).toEqual([]);
    }),
    { seed: 1, numRuns: 100 },
  );
});
