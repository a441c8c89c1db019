import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { times } from "../support/quick.ts";
import { createWiki, logOf, manyArticles } from "../support/recall.ts";
import { createWorld, readTree, scratchDir, writeFiles } from "../support/world.ts";

const OWN = { "knowledge/index.md": "# Own\n", "knowledge/concepts/ledger.md": "# Ledger\n- The ledger is ours.\n" };
const OTHER = {
  "knowledge/index.md": "# Platform\nOne cluster.\n",
  "knowledge/concepts/ledger.md": [
    "# Ledger",
    "- Renew the ledger's token. Symptom: `token has expired`.",
    "- Cents only, in `src/pay.ts`.",
    "- Their own `src/main.ts` is generated.",
    "- They use pnpm. Never: run `npm install`. (rule)",
  ].join("\n"),
  "src/main.ts": "",
  ...logOf([{ kind: "todo", text: "Their todo." }, { text: "Their unreviewed note." }]),
};

function otherWiki(files = OTHER) {
  const dir = fs.realpathSync(scratchDir());
  writeFiles(dir, files);
  return dir;
}
const settingsWith = (value) => JSON.stringify({ env: { CWM_EXTRA_WIKIS: value } });

test.each(["", "knowledge"])("a session gets its articles after the project's own, named as %j", (below) => {
  const other = otherWiki();
  const text = createWiki(OWN, { CWM_EXTRA_WIKIS: path.join(other, below) }).text();
  expect(text).toMatch(/ledger is ours[\s\S]*One cluster[\s\S]*ledger\.md \(another wiki[^\n]*\n# Ledger\n- Renew/);
  expect(text).not.toMatch(/Their todo|unreviewed|Standing rules/);
  expect(readTree(other)).toEqual(OTHER);
});

test("a large one leaves the project's own in the start text", () => {
  const large = otherWiki(manyArticles(400, undefined, (n) => `concepts/a-name-that-takes-some-room-${n}`));
  const text = createWiki(OWN, { CWM_EXTRA_WIKIS: large, CWM_MAX_CONTEXT_CHARS: "5000" }).text();
  expect(text).toMatch(/ledger is ours[\s\S]*more articles/);
});

test("pushes read it, but not for a file of which its repository has its own", () => {
  const other = otherWiki();
  const wiki = createWiki({ ...OWN, "src/pay.ts": "", "src/main.ts": "" }, { CWM_EXTRA_WIKIS: other });
  expect(wiki.fail("Error: token has expired")).toMatch(/\(another wiki.*\n- Renew/);
  expect(wiki.read("src/pay.ts")).toContain("Cents only");
  expect(wiki.read("src/main.ts")).toBe("");
});

test("search reads it after the project's own, and its guards stop nothing", async () => {
  const other = otherWiki();
  const world = await createWorld({ files: OWN, env: { CWM_EXTRA_WIKIS: other } });
  const { hits } = await world.json(["search", "ledger token"]);
  const page = "knowledge/concepts/ledger.md";
  expect(hits.map((hit) => hit.path)).toEqual([page, path.join(other, page)]);
  expect((await world.json(["recall", "--command", "npm install"])).lines).toEqual([]);
  expect(readTree(other)).toEqual(OTHER);
});

test("what is forgotten in its own project is gone here too, also while its files still hold it", async () => {
  const other = await createWorld();
  const { id } = await other.json(["note", "The zebra export runs at noon."]);
  await other.json(["compile"]);
  other.commit();
  const own = { cwd: otherWiki(OWN), env: { CWM_EXTRA_WIKIS: other.root } };
  const given = async () => JSON.stringify(await other.json(["recall", "--prompt", "the zebra export at noon"], own));
  expect(await given()).toContain("runs at noon");
  await other.json(["forget", id]);
  expect(JSON.stringify(readTree(path.dirname(other.project().stateDir)))).not.toContain("zebra");
  other.git(["checkout", "."]);
  expect(await given()).not.toContain("runs at noon");
});

test("each folder is read once, and one that is not there is named", () => {
  const other = otherWiki();
  const value = [other, "", `${other}/knowledge`, "knowledge", "gone"].join(path.delimiter);
  const { context, message } = createWiki(OWN, { CWM_EXTRA_WIKIS: value }).start();
  expect([times(context, "One cluster"), times(context, "ledger is ours")]).toEqual([1, 1]);
  expect(message).toMatch(/^cwm: "gone" of CWM_EXTRA_WIKIS in the environment is not read: it is not a folder[^"]*$/);
});

test.each([
  [".claude/settings.json", false, false],
  [".claude/settings.local.json", true, false],
  [".claude/settings.local.json", false, true],
])("a folder outside the project, in %s (tracked: %s), is read: %s", (file, isTracked, isRead) => {
  const other = otherWiki();
  // The client copies the settings into the environment.
  const wiki = createWiki({ ...OWN, [file]: settingsWith(other) }, { CWM_EXTRA_WIKIS: other, PATH: process.env.PATH });
  const git = (...args) => execFileSync("git", args, { cwd: wiki.top, env: wiki.env, stdio: "ignore" });
  git("init");
  if (isTracked) git("add", "-f", file);
  const { context, message = "" } = wiki.start();
  expect(context.includes("One cluster")).toBe(isRead);
  expect(message.includes("a repository may not choose that")).toBe(!isRead);
});

test("local settings are not trusted where there is no git to say that they are untracked", () => {
  const [other, file] = [otherWiki(), ".claude/settings.local.json"];
  const wiki = createWiki({ ...OWN, [file]: settingsWith(other) }, { CWM_EXTRA_WIKIS: other, PATH: "" });
  const env = { ...wiki.env, PATH: process.env.PATH };
  for (const args of [["init"], ["add", "-f", file]])
    execFileSync("git", args, { cwd: wiki.top, env, stdio: "ignore" });
  expect(wiki.start().context).not.toContain("One cluster");
});

test("the repository may name a folder inside itself, but no symlink that leads out", () => {
  const settings = { ".claude/settings.json": settingsWith(`docs${path.delimiter}out`) };
  const wiki = createWiki({ ...OWN, ...settings, "docs/setup.md": "# Setup\nRun make.\n" });
  fs.symlinkSync(otherWiki(), path.join(wiki.top, "out"));
  expect(wiki.text()).toContain("Run make.");
  expect(wiki.text()).not.toContain("One cluster");
});

test.each(["knowledge/concepts/ledger.md", "knowledge/concepts"])(
  "a symlink to %s gets one warning",
  async (target) => {
    const world = await createWorld({ files: OWN });
    const name = `knowledge/linked${path.extname(target)}`;
    fs.symlinkSync(path.join(otherWiki(), target), path.join(world.root, name));
    const { context, message } = await world.start();
    expect(context).not.toContain("Renew");
    expect(times(message, `${name} is not loaded: it is a symlink`)).toBe(1);
    expect(times((await world.cwm(["search", "ledger"])).stderr, "is a symlink")).toBe(1);
  },
);
