// What agents act on goes stale too: tasks, flags, their values and variables. And what counts as the code.
import fc from "fast-check";
import { expect, test } from "vitest";
import { possibleIds } from "../../src/code/claims.ts";
import { partsInCode, partsOfCommands } from "../../src/code/commands.ts";
import { findStale } from "../../src/code/stale.ts";
import { findInCode, isCodeFile } from "../../src/code/work-tree.ts";
import { readArticles } from "../../src/project/pages.ts";
import { cite } from "../support/wiki.ts";
import { createWorld } from "../support/world.ts";

const ARTICLE = "knowledge/concepts/release.md";
const scripts = (given) => ({ "package.json": JSON.stringify({ scripts: given }, null, 2) });

/** The reasons for which `text` is stale once the files have gone from `before` to `after`. */
async function reasons(text, before, after) {
  const world = await createWorld({ init: false, files: { ...before, [ARTICLE]: `# Release\n\n${text}\n` } });
  world.write(after);
  world.commit();
  const project = world.project();
  return findStale(project, readArticles(project).pages).stale.map(({ reason }) => reason);
}

test.each([
  ["npm run ship -- --dry", "package.json", '{"scripts":{"ship":"x"}}'],
  ["npm test", "package.json", '"test": "vitest",'],
  ["CI=1 pnpm --filter web ship:all", "web/package.json", '"ship:all": "x"'],
  ["cd web && yarn workspace web ship", "package.json", '"ship": "x"'],
  ["bun ship", "package.json", '"ship": "x"'],
  ["deno task ship", "deno.jsonc", '"ship": "x"'],
  ["composer ship", "composer.json", '"ship": ['],
  ["make -C web ship V=1", "web/Makefile", "pack ship: build"],
  ["just ship", "justfile", 'ship target="all":'],
  ["task ship", "Taskfile.yml", "  ship:"],
  ["mise run ship:all", "mise.toml", '[tasks."ship:all"]'],
  ["mise run ship:all", "mise-tasks/ship/all", "echo"],
  ["uv run ship", "pyproject.toml", 'ship = "shop:main"'],
  ["tox -e ship", "tox.ini", "[testenv:ship]"],
  ["nox -s ship", "noxfile.py", "def ship(session):"],
  ["cargo ship", ".cargo/config.toml", 'ship = "run"'],
  ["bundle exec rake db:ship", "lib/db.rake", "task :ship do"],
  ["./gradlew :web:ship", "build.gradle.kts", 'tasks.register("ship") {'],
])("%s runs a task that %s declares", (command, file, text) => {
  const held = partsInCode(file, text);
  expect(partsOfCommands(command).filter((id) => held.includes(id))).toHaveLength(1);
});

test.each([
  ["npm run ship", "package.json", '"ship": "^1.2.0"'],
  ["make ship", "Makefile", ".PHONY: ship\nship := 1\nall: ship"],
  ["make ship", "package.json", '"ship": "x"'],
  ["bun test", "package.json", '"test": "x"'],
])("%s runs no task of %s with %j", (command, file, text) => {
  const held = partsInCode(file, text);
  expect(partsOfCommands(command).filter((id) => held.includes(id))).toEqual([]);
});

test("a renamed script is stale in a span, by name and in a block, though its word is still in the code", async () => {
  const text =
    "- Run `npm run ship`.\n- The `ship` script is slow.\n- Run `npm run pack`.\n\n```sh\n$ npm run ship\n```";
  const after = { ...scripts({ release: "x", pack: "y" }), "src/a.ts": "ship();\n" };
  expect(await reasons(text, scripts({ ship: "x", pack: "y" }), after)).toEqual(
    Array(3).fill("the task `ship` was removed"),
  );
});

test("a flag's value is stale once another has taken its place", async () => {
  const text = [
    "- Run `vault run --project shop`.",
    "- Keys are in the vault project `shop`.",
    "- `--project shop` fails, and `--project store` works.",
    "- The `shop` folder is large, and `--level debug` says more.",
  ].join("\n");
  const before = scripts({ a: "vault run --project shop", b: "x --level debug" });
  expect(await reasons(text, before, scripts({ a: "vault run --project=store" }))).toEqual(
    Array(2).fill("`--project shop` is now `--project store`"),
  );
});

test("our own flag is stale once it has gone, and another program's is not", async () => {
  const before = { "cli.ts": 'program.option("--dry-run");\ngit(["commit", "--no-verify"]);\n' };
  const text = "- Try `shop pay --dry-run`, and never use `--no-verify`.";
  expect(await reasons(text, before, { "cli.ts": "" })).toEqual(["`--dry-run` was removed"]);
});

test("a variable is stale however it is written, and so is its value", async () => {
  const text = "- `SHOP_KEY=1 npm start`\n- `$SHOP_KEY`\n- `export PORT=80`\n- `$SHOP_URL`\n- `REGION=north`";
  const before = { "run.sh": "x $SHOP_KEY $PORT\ny $SHOP_URL\nREGION=north\n", "a.ts": "env.SHOP_URL;\n" };
  expect(await reasons(text, before, { "run.sh": "y $SHOP_URL\nREGION=south\n", "a.ts": "" })).toEqual([
    "`SHOP_KEY` was removed",
    "`SHOP_KEY` was removed",
    "`PORT` was removed",
    "`REGION=north` is now `REGION=south`",
  ]);
});

test("the file that a command runs is followed", async () => {
  const before = { "scripts/ship.sh": "echo\n" };
  const world = await createWorld({ init: false, files: { ...before, [ARTICLE]: "Run `sh scripts/ship.sh now`.\n" } });
  world.git(["mv", "scripts", "tools"]);
  const project = world.project();
  expect(findStale(project, readArticles(project).pages).stale).toMatchObject([{ renamedTo: "tools/ship.sh" }]);
});

test("a class with a name of one word is stale, and a word that was only a label is not", async () => {
  const before = { "a.py": 'class Scheduler:\n  label = "Save"\n' };
  expect(await reasons("- `Scheduler` runs on `Save`.", before, { "a.py": "" })).toEqual(["`Scheduler` was removed"]);
});

test.each([
  ...["NEWS", "CHANGES.txt", "docs/api.html", "po/de.po", "src/locales/de.json", "translations/shop_de.ts"],
  ...["web/i18n/zh-CN/pay.ts", "res/values-de/strings.xml", "changelog.json"],
])("%s is not code", (file) => {
  expect(isCodeFile(file)).toBe(false);
});

test.each(["CMakeLists.txt", "requirements-dev.txt", "src/i18n/index.ts", "src/history.ts", "src/lang/go.ts"])(
  "%s is code",
  (file) => {
    expect(isCodeFile(file)).toBe(true);
  },
);

test.each([
  ["pay(); // not retryCharge", 0],
  ["/*\n  retryCharge\n*/", 0],
  ['def pay():\n    """Unlike\n    retryCharge."""', 0],
  ['run(\n    """\n    retryCharge\n    """\n)', 1],
  ['glob("src/*.ts");\nretryCharge(); /* now */', 1],
])("%j holds the name %i times", (text, times) => {
  expect(findInCode("a.ts", text.split("\n"), new Set(["retryCharge"])).size).toBe(times);
});

test("a line from a document is stale though the class had gone before the document's day", async () => {
  const text = `- \`RetryPolicy\` waits. From: [a](../../a.md). ${cite("aaaaaaaa", "2999-01-01")}`;
  expect(await reasons(text, { "a.ts": "class RetryPolicy {}\n" }, { "a.ts": "" })).toEqual([
    "`RetryPolicy` was removed",
  ]);
});

test("a user's decision that the code does not follow is not stale: the code differs", async () => {
  const line = "`chargeOnce` takes all payments.";
  const log = `## 10:00 Pay\n<a id="aaaaaaaa"></a><!-- cwm by=A -->\n\n- **Decision** (user): ${line}\n- **Fact**: \`refundAll\` is slow.\n`;
  const source = cite("aaaaaaaa", "2026-01-01");
  const files = { "daily/2026-01-01.md": log, [ARTICLE]: `- ${line} ${source}\n- \`refundAll\` is slow. ${source}\n` };
  const world = await createWorld({ init: false, files });
  const { findings } = await world.json(["lint", "--structural-only"]);
  expect(findings.filter(({ path }) => path === ARTICLE).map(({ rule }) => rule)).toEqual(["code-differs", "stale"]);
  expect((await world.cwm(["search", "payments"])).stdout).toContain("[the code differs: `chargeOnce` is not on main]");
});

test("the quick reading of a page misses no part of a command", () => {
  const word = fc.constantFrom(
    "npm",
    "run",
    "make",
    "a:b",
    "--env",
    "ci",
    "A_B=1",
    "$A_B",
    "&&",
    "#",
    "./a/b.sh",
    "-C",
  );
  fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 8 }), (words) => {
      const command = words.join(" ");
      const parts = expect.arrayContaining(partsOfCommands(command));
      expect(possibleIds(`Run \`${command}\`.`)).toEqual(parts);
    }),
  );
});
