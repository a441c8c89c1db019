// Stale lines, on real git histories.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../src/base/errors.ts";
import { findStaleSince } from "../../src/code/since.ts";
import { findStale } from "../../src/code/stale.ts";
import { readArticles } from "../../src/project/pages.ts";
import { clearCaches } from "../../src/project/state.ts";
import { citationsIn, idOf, possibleCitations } from "../../src/text/citations.ts";
import { parseArticle } from "../../src/wiki/article.ts";
import { createWorld } from "../support/world.ts";

const RETRY = "src/billing/retry.ts";
const CODE = "export function retryCharge() {\n  return MAX_TRIES;\n}\n";
const ARTICLE = "knowledge/concepts/billing.md";
const CLAIM = "- `retryCharge` stops after 3 tries.";
const article = (...lines) => `# Billing\n\n${lines.join("\n")}\n`;
const shop = (files = {}, options = {}) =>
  createWorld({ init: false, files: { [RETRY]: CODE, [ARTICLE]: article(CLAIM), ...files }, ...options });

function check(world, dir = undefined) {
  const project = world.project(dir);
  const { holderOf: _, ...found } = findStale(project, readArticles(project).pages);
  return found;
}
const spans = (world, dir = undefined) => check(world, dir).stale.map(({ span }) => span);
const since = (world, ref) => findStaleSince(world.project(), readArticles(world.project()).pages, ref);
const remove = (world, file) => fs.rmSync(path.join(world.root, file), { recursive: true });
function change(world, files, message = undefined) {
  world.write(files);
  return world.commit(message);
}
const dropFunction = (world) => change(world, { [RETRY]: "export const MAX_TRIES = 3;\n" }, "Drop the retries");

test.each([
  ["./src/a.ts:12-14", ["/src/a.ts"]],
  ["src\\a.ts", ["/src/a.ts"]],
  ["a.py::test_it", ["/a.py"]],
  ["app/(shop)/[id]/", ["/app/(shop)/[id]"]],
  ["RetryPolicy.nextDelay(3)", ["RetryPolicy", "nextDelay"]],
  ["config.maxTries", ["maxTries"]],
  ["charge()", ["charge"]],
  ["HTTPClient", ["HTTPClient"]],
  ["MAX_TRIES", ["MAX_TRIES"]],
  ...[
    "retry",
    "Retry",
    "kebab-case",
    "/review",
    "APP_DB_",
    "--dry_run",
    "npm run a_b",
    "1.2",
    "3/4",
    "src/*.ts",
    "https://a.b/c",
  ].map((span) => [span, []]),
])("the span %s cites %j", (span, ids) => {
  expect(citationsIn(span).map(idOf)).toEqual(ids);
});

test("the quick reading of a page misses no span that the parser finds", () => {
  const piece = fc.constantFrom(
    "`",
    "``",
    "```",
    " ",
    "\n",
    "\n\n",
    "> ",
    "- ",
    "|",
    "\\",
    "a_b",
    "`c/d.ts`",
    "`eF(x)`",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
      const text = pieces.join("");
      const cited = parseArticle(text).spans.flatMap((span) =>
        text.includes(span.text) ? citationsIn(span.text) : [],
      );
      expect(possibleCitations(text)).toEqual(expect.arrayContaining(cited));
    }),
  );
});

test("a removed name is told with its commit and cure, even while comments, tests and prose still have it", async () => {
  const world = await shop({ "src/pay.ts": "retryCharge();\n" });
  change(world, { "src/pay.ts": "pay();\n" });
  expect(check(world)).toEqual({ stale: [] });
  const commit = dropFunction(world);
  change(world, {
    "src/pay.ts": "// retryCharge is gone\nretryChargeLater();\n",
    "src/pay.test.ts": "retryCharge();\n",
    "CHANGELOG.md": "retryCharge\n",
    "package-lock.json": '"retryCharge"\n',
    "bundle.js": `retryCharge();${"x;".repeat(600)}\n`,
  });
  const [flag, ...others] = check(world).stale;
  expect(others).toEqual([]);
  expect(flag).toMatchObject({ file: path.join(world.root, ARTICLE), line: 3, span: "retryCharge", commit });
  expect(flag.message.replace(/\d{4}-\d\d-\d\d/, "DATE")).toBe(
    `\`retryCharge\` was removed in ${commit.slice(0, 7)} (DATE, "Drop the retries"). Correct the line, or delete it.`,
  );
  change(world, { "src/back.ts": CODE });
  expect(spans(world)).toEqual([]);
});

test("what never was in the code, had gone already, or is told as past is not stale", async () => {
  const past = [
    "- `retryCharge` was removed in May.",
    "- It replaces the old `retryCharge`.",
    "- Раньше `retryCharge`.",
  ];
  const quoted = ["", "```", "`retryCharge`", "```", "<!-- `retryCharge` -->"];
  const world = await shop({ [ARTICLE]: article("- `useEffect` and `src/planned.ts`.", ...past, ...quoted) });
  dropFunction(world);
  change(world, { "knowledge/later.md": "Never bring back `retryCharge`.\n" });
  expect(spans(world)).toEqual([]);
});

test("files and folders: renames are followed to the end; literals and ignored files have not gone", async () => {
  const cited = [`${RETRY}:2`, "retry.ts", "src/billing/", "old.sh", "try.ts", "out/report.json", "local.env"];
  const world = await shop({
    [ARTICLE]: article(...cited.map((span) => `- \`${span}\``)),
    "old.sh": "echo\n",
    "out/report.json": "{}\n",
    "local.env": "A=1\n",
  });
  world.git(["mv", "src/billing", "src/pay"]);
  const commit = world.commit();
  world.git(["mv", "src/pay/retry.ts", "src/pay/повтор.ts"]);
  world.git(["rm", "-q", "old.sh", "out/report.json"]);
  world.git(["rm", "-q", "--cached", "local.env"]);
  change(world, { ".gitignore": "local.env\n", "src/report.ts": 'write("./out/report.json");\n' });
  const { stale } = check(world);
  expect(stale.map(({ span, renamedTo }) => [span, renamedTo])).toEqual([
    [`${RETRY}:2`, "src/pay/повтор.ts"],
    ["retry.ts", "src/pay/повтор.ts"],
    ["src/billing/", "src/pay"],
    ["old.sh", undefined],
  ]);
  expect(stale[0]).toMatchObject({ commit, message: expect.stringContaining("is now `src/pay/повтор.ts`. Update") });
});

test("a path that leaves the strings of the code is stale; a property that does is not", async () => {
  const world = await shop({
    [RETRY]: 'route("/api/retry");\nwarn("reply.raw");\n',
    [ARTICLE]: article("- `/api/retry` writes to `reply.raw`."),
  });
  change(world, { [RETRY]: "send(reply.raw);\n" });
  expect(spans(world)).toEqual(["/api/retry"]);
});

test("a name is found in a file that was renamed before it lost the name, however odd its path", async () => {
  const odd = process.platform === "win32" ? "src/a b/я.ts" : 'src/a b/"я".ts';
  const world = await shop({ [RETRY]: "", [odd]: CODE });
  world.git(["mv", odd, "src/moved.ts"]);
  world.commit();
  const commit = change(world, { "src/moved.ts": "" });
  expect(check(world).stale).toMatchObject([{ span: "retryCharge", commit }]);
});

test.each([
  ["a split", { [ARTICLE]: article(), "knowledge/concepts/limits.md": `# Limits\n\n${CLAIM}\n` }],
  [
    "a formatter",
    { [ARTICLE]: `\uFEFF${article("*   `retryCharge` stops after *3* tries")}`.replaceAll("\n", "\r\n") },
  ],
  ["rewrapping", { [ARTICLE]: article("- `retryCharge` stops", "  after 3 tries.") }],
])("%s leaves a line stale, committed or not", async (_, files) => {
  const world = await shop();
  dropFunction(world);
  world.write(files);
  expect(spans(world)).toEqual(["retryCharge"]);
  world.commit();
  expect(spans(world)).toEqual(["retryCharge"]);
});

test.each(["\r\n", "\r"])("files whose lines end in %j give the same result", async (end) => {
  const world = await shop({ [RETRY]: CODE.replaceAll("\n", end), [ARTICLE]: article(CLAIM).replaceAll("\n", end) });
  const commit = dropFunction(world);
  expect(check(world).stale).toMatchObject([{ line: 3, commit }]);
});

test.each([["- `retryCharge` stops after three tries."], ["- Today `retryCharge` stops", "  after 4 tries."]])(
  "editing other words of a stale line leaves it stale, committed or not: %s",
  async (...lines) => {
    const world = await shop();
    dropFunction(world);
    world.write({ [ARTICLE]: article(...lines) });
    expect(spans(world)).toEqual(["retryCharge"]);
    world.commit();
    expect(spans(world)).toEqual(["retryCharge"]);
  },
);

test("a line that is written afresh is new, unless .git-blame-ignore-revs lists the commit", async () => {
  const world = await shop();
  dropFunction(world);
  const commit = change(world, { [ARTICLE]: article("- Customers' own scripts still call `retryCharge` by name.") });
  expect(spans(world)).toEqual([]);
  world.write({ ".git-blame-ignore-revs": `\uFEFF# Spelling\r\n\r\n${commit.toUpperCase()} # numbers\r\n` });
  expect(spans(world)).toEqual(["retryCharge"]);
});

test.each([
  [".gitattributes", "*.ts -diff\n"],
  [".gitattributes", "* binary\n"],
  [".golangci.yaml", "forbid:\n  - pattern: retryCharge\n"],
  ["eslint.config.mjs", 'export default [{ banned: ["retryCharge"] }];\n'],
  [".eslintrc.json", '{ "banned": ["retryCharge"] }\n'],
  ["biome.jsonc", '{ "deniedGlobals": ["retryCharge"] }\n'],
  ["pyproject.toml", '[project]\nname = "shop"\n[tool.ruff.lint]\nbanned = ["retryCharge"]\n'],
  ["sessions.jsonl", '{"said":"retryCharge"}\n'],
])("%s does not hide a removal", async (file, text) => {
  const world = await shop({ [file]: text });
  const commit = dropFunction(world);
  expect(check(world).stale).toMatchObject([{ commit }]);
});

test("a line that gives a file's new path too tells of the move", async () => {
  const world = await shop({ [ARTICLE]: article(`- \`${RETRY}\` and \`src/charge.ts\`.`) });
  world.git(["mv", RETRY, "src/charge.ts"]);
  expect(spans(world)).toEqual([]);
});

test("a name that moves into a test, which declares it, has not gone", async () => {
  const world = await shop();
  change(world, { [RETRY]: "", "test/support.ts": CODE });
  expect(spans(world)).toEqual([]);
});

test("a file too large to be code, or one that git has lost, does not stop the check", async () => {
  const world = await shop();
  change(world, { "dump.sql": "x\n".repeat(3_000_000), "lost.ts": "lost();\n" });
  const object = world.git(["rev-parse", "HEAD:lost.ts"]).trim();
  remove(world, "lost.ts");
  const commit = dropFunction(world);
  remove(world, `.git/objects/${object.slice(0, 2)}/${object.slice(2)}`);
  expect(check(world)).toMatchObject({ stale: [{ commit }], incomplete: expect.stringContaining("lost.ts") });
});

test("what was learnt of history before changes no later result", async () => {
  const world = await shop({ [ARTICLE]: article(CLAIM, "- `MAX_TRIES` is 3.") });
  dropFunction(world);
  check(world);
  change(world, { [RETRY]: CODE });
  change(world, { [RETRY]: "" });
  const remembered = check(world);
  clearCaches(world.project());
  expect(remembered).toEqual(check(world));
});

test("a line keeps its date when its document moves into the wiki", async () => {
  const world = await shop({ [ARTICLE]: article(), "docs/retries.md": article(CLAIM) });
  dropFunction(world);
  world.git(["mv", "docs/retries.md", "knowledge/retries.md"]);
  world.commit();
  expect(spans(world)).toEqual(["retryCharge"]);
});

test("uncommitted lines date from HEAD, and an uncommitted removal is told as one", async () => {
  const world = await shop();
  world.write({ "knowledge/new.md": `See \`${RETRY}\` and \`src/next.ts\`.\n` });
  remove(world, RETRY);
  const { stale } = check(world);
  expect(stale.map(({ span, commit }) => [span, commit])).toEqual([
    ["retryCharge", undefined],
    [RETRY, undefined],
  ]);
  expect(stale[0].message).toContain("not committed yet");
  world.write({ "src/untracked.ts": CODE });
  expect(spans(world)).toEqual([RETRY]);
});

test("a line written on one branch is made stale by another", async () => {
  const world = await shop({ [ARTICLE]: article() });
  world.git(["branch", "notes"]);
  const commit = dropFunction(world);
  world.git(["checkout", "-q", "notes"]);
  change(world, { [ARTICLE]: article(CLAIM) });
  world.git(["checkout", "-q", "main"]);
  world.git(["merge", "-q", "--no-edit", "notes"]);
  expect(check(world).stale).toMatchObject([{ commit }]);
});

test("below the git top, a name may move to a sibling package, but a sibling's file is another file", async () => {
  const files = {
    "shop/src/index.ts": CODE,
    "shop/knowledge/a.md": "`retryCharge` is in `src/index.ts`.\n",
    "web/src/index.ts": "web();\n",
  };
  const world = await createWorld({ init: false, files });
  world.git(["mv", "shop/src/index.ts", "web/retry.ts"]);
  world.commit();
  const { stale } = check(world, path.join(world.root, "shop"));
  expect(stale).toMatchObject([{ span: "src/index.ts", renamedTo: "../web/retry.ts" }]);
});

test("the user's git configuration changes nothing", async () => {
  const world = await shop({ ".gitattributes": "*.md -diff\n" });
  const settings = { "diff.noprefix": "true", "color.ui": "always", "log.showRoot": "false", "diff.external": "false" };
  for (const setting of Object.entries(settings)) world.git(["config", ...setting]);
  dropFunction(world);
  expect(since(world, "HEAD~1").stale).toHaveLength(1);
});

test("a shallow clone, a sparse checkout, a damaged repository and no git each say so", async () => {
  const world = await shop();
  world.commit();
  dropFunction(world);
  const clone = (depth) => {
    const dir = path.join(world.base, `depth-${depth}`);
    world.git(["clone", "-q", "--no-local", `--depth=${depth}`, world.root, dir]);
    return check(world, dir);
  };
  expect(clone(1)).toEqual({ stale: [], incomplete: expect.stringContaining("git fetch --unshallow") });
  expect(clone(2)).toMatchObject({ stale: [{ span: "retryCharge" }], incomplete: expect.stringContaining("shallow") });
  world.git(["sparse-checkout", "set", "knowledge"]);
  expect(check(world)).toEqual({ stale: [], incomplete: expect.stringContaining("sparse") });
  world.git(["sparse-checkout", "disable"]);
  world.write({ ".git/index": "damaged" });
  expect(check(world)).toEqual({ stale: [], incomplete: expect.stringContaining("git fsck"), failed: true });
  remove(world, ".git");
  expect(check(world)).toEqual({ stale: [], incomplete: expect.stringContaining("needs git") });
  expect(since(world, "main")).toEqual({
    stale: [],
    older: [],
    touched: [],
    incomplete: expect.stringContaining("needs git"),
    failed: true,
  });
});

test("since a ref: what this change made stale and touched, and nothing older or from the other branch", async () => {
  const lines = [
    CLAIM,
    "- `oldName`",
    `- \`${RETRY}\``,
    "- `index.ts`",
    "- `src/a/index.ts`",
    "- `main.ts`",
    "- `x.ts`",
  ];
  const world = await shop({
    [ARTICLE]: article(...lines),
    ...Object.fromEntries(["a/index", "b/index", "main", "x"].map((name) => [`src/${name}.ts`, `// ${name}\n`])),
    "src/old.ts": "oldName();\n",
  });
  change(world, { "src/old.ts": "" });
  world.git(["branch", "work"]);
  change(world, { "src/main.ts": "moved();\n" });
  world.git(["checkout", "-q", "work"]);
  dropFunction(world);
  world.write({ "src/a/index.ts": "edited();\n" });
  remove(world, "src/x.ts");
  const { stale, touched } = since(world, "main");
  expect(stale.map(({ span }) => span)).toEqual(["retryCharge", "x.ts"]);
  expect(touched.map(({ line, message }) => [line, message])).toEqual([
    [5, `This change touches \`${RETRY}\`. Check that the line still holds.`],
    [7, "This change touches `src/a/index.ts`. Check that the line still holds."],
  ]);
  for (const ref of ["nowhere", "", "--output=made", "--all", "^main", "main..work", `HEAD:${RETRY}`]) {
    expect(() => since(world, ref), ref).toThrow(UserError);
  }
  expect(world.exists("made")).toBe(false);
});
