// The manual's commands are run, and its links are followed. The model is scripted: this proves no judgement.
import fs from "node:fs";
import path from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { COMMANDS } from "../src/commands/table.ts";
import { claudeRun } from "./support/calls.ts";
import { REPO } from "./support/paths.ts";
import { createSession } from "./support/transcript.ts";
import { createWorld, DIST, run } from "./support/world.ts";

const ID = /\b[\da-f]{7,8}\b/g;
const PAGES = [".", "docs", "bench"].flatMap((dir) =>
  fs
    .readdirSync(path.join(REPO, dir))
    .filter((name) => name.endsWith(".md"))
    .map((name) => path.posix.join(dir, name)),
);

const tokensOf = (page) =>
  new MarkdownIt().parse(fs.readFileSync(path.join(REPO, page), "utf8"), {}).flatMap((t) => [t, ...(t.children ?? [])]);
const textsOf = (page, type, info = "") =>
  tokensOf(page)
    .filter((token) => token.type === type && token.info === info)
    .map(({ content }) => content);

/** Each `$ command` of the page's console blocks, with what it is said to print. */
const stepsOf = (page) =>
  textsOf(page, "fence", "console")
    .flatMap((block) => block.split(/^\$ /m).slice(1))
    .map((step) => ({ command: step.split("\n")[0], output: step.slice(step.indexOf("\n") + 1) }));

function shell(world, command) {
  const cwm = `cwm() { node "${path.join(DIST, "cwm.cjs")}" "$@"; }`;
  return run("bash", ["-c", `${cwm}\n${command}`], { cwd: world.root, env: world.env });
}

/** The words of a command with no pipe, list or redirection. */
const wordsOf = (command) => command.match(/'[^']*'|"[^"]*"|\S+/g).map((word) => word.replace(/^(['"])(.*)\1$/, "$2"));

/** Ids and dates differ from run to run, and `…` stands for any lines. */
function patternOf(output) {
  const pattern = output
    .replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
    .replace(ID, "[\\da-f]+")
    .replace(/\d{4}-\d\d-\d\d/g, "[\\d-]+")
    .replace(/^…\n/gm, "[^]*");
  return new RegExp(`^${pattern}$`);
}

async function follow(world, page) {
  const steps = stepsOf(page);
  expect(steps.length).toBeGreaterThan(0);
  const ids = new Map();
  for (const { command, output } of steps) {
    const { code, stdout, stderr } = await shell(
      world,
      command.replace(ID, (id) => ids.get(id) ?? id),
    );
    expect(code, `${command}\n${stderr}`).toBe(0);
    expect(stdout, command).toMatch(patternOf(output));
    ids.set(output.match(ID)?.[0], stdout.match(ID)?.[0]);
  }
}

test("the README's first screen is real output", async () => {
  const world = await createWorld({ env: { CWM_MODEL: "none" } });
  for (const task of ["Add refunds.", "Fix the invoice date.", "Update the tax rates."]) {
    createSession(world, [task]).add(
      ...claudeRun("npm test", "Error: connect ECONNREFUSED 127.0.0.1:5432", 1),
      ...claudeRun("make db", "Started."),
      ...claudeRun("npm test", "12 passed"),
    );
  }
  await follow(world, "README.md");
});

test("the page on guards shows real output", async () => {
  await follow(await createWorld(), "docs/guards.md");
});

test("the tour goes as it is written", async () => {
  await follow(await createWorld({ git: false, init: false }), "docs/tour.md");
});

/** The other commands stand alone. One with no argument, such as `cwm mv`, only names a command, and gets its help. */
function commandsOf(page) {
  const lines = [
    ...textsOf(page, "code_inline"),
    ...textsOf(page, "fence", "sh").flatMap((block) => block.split("\n")),
  ];
  return lines
    .filter((line) => /^cwm [a-z-]/.test(line))
    .map((line) =>
      line.replace(/\s+# .*/, "").replace(/^cwm (\w+)$/, (all, name) => (needsMore(name) ? `${all} --help` : all)),
    );
}

const needsMore = (name) =>
  name === "recall" ||
  name === "hook" ||
  Object.values(COMMANDS).some((group) => group.some(({ usage }) => usage.startsWith(`${name} <`)));

/** The project that the examples speak of. */
const SHOP = {
  "src/billing/retry.ts": "export function retryCharge() {}\n",
  "docs/adr/0007-queue.md": "# Queue\n\nRetries go through the queue, because each event comes twice.\n",
  "knowledge/concepts/billing.md":
    "# Billing\n\n- `retryCharge` stops after 3 tries.\n\n## Refunds\n\n- They never retry.\n",
  "knowledge/concepts/retries.md": "# Retries\n\n- They go through the queue.\n",
  "knowledge/concepts/retry-limits.md": "# Retry limits\n\n- The bank locks the card at 4.\n",
  "daily/2026-12-25.md": `## 10:00 Refunds
<a id="a1b2c3d4"></a><!-- cwm session=s until=u by="Dev One" -->

- **Fact**: The bank settles at five.
- **Fact**: Invoices are dated in UTC.
- **Fact**: Each event comes twice.
- **Todo**: Refunds still need the limit.

<!-- cwm:end a1b2c3d4 -->
`,
};
const PLACEHOLDERS = { ID: "a1b2c3d4", "<id>": "a1b2c3d4", LOG: "daily/2026-12-25.md" };
/** What must have happened before a command makes sense. */
const EARLIER = [
  [/^cwm review /, ["compile", "--pending"]],
  [/^cwm (undo|compile --again)/, ["compile"]],
  [/^cwm share/, ["init", "--team"], ["note", "Refunds never retry."]],
  [/^cwm uninstall --agent/, ["init", "--agent", "gemini"]],
];

test.each([...new Set(PAGES.flatMap(commandsOf))])("%s", async (command) => {
  const world = await createWorld({ files: SHOP, env: { EDITOR: "true" } });
  world.api.script.query = () => ({ output: { answer: "The bank locks the card.", sources: ["concepts/billing.md"] } });
  world.api.script.other = ({ text }) => {
    const verdicts = [...text.matchAll(/<cwm-line id="(\d+)"/g)].map(([, id]) => ({ id: +id, verdict: "unknown" }));
    return { output: { verdicts, contradictions: [] } };
  };
  world.commit("Set cwm up");
  world.git(["clone", "-q", "--bare", ".", "../origin.git"]);
  world.git(["remote", "add", "-f", "origin", "../origin.git"]);
  fs.copyFileSync(createSession(world, ["FACT: Prices include tax."]).file, path.join(world.root, "session.jsonl"));
  for (const args of EARLIER.find(([pattern]) => pattern.test(command))?.slice(1) ?? []) await world.json(args);
  const { code, stdout, stderr } = await world.cwm(
    wordsOf(command)
      .slice(1)
      .map((word) => PLACEHOLDERS[word] ?? word),
  );
  expect(code, stdout + stderr).toBe(0);
});

/** The ids of a page's headings, as GitHub makes them. */
function anchorsOf(page) {
  const tokens = tokensOf(page);
  const headings = tokens.filter((_, index) => tokens[index - 1]?.type === "heading_open");
  return headings.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test.each(PAGES)("each link of %s leads somewhere", (page) => {
  const links = tokensOf(page).flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []);
  const broken = links.filter((link) => {
    const [file, anchor] = link.split("#");
    const target = file ? path.join(path.dirname(page), file) : page;
    const leads = () => fs.existsSync(path.join(REPO, target)) && (!anchor || anchorsOf(target).includes(anchor));
    return !/^https?:/.test(link) && !leads();
  });
  expect(broken).toEqual([]);
});

test("each source file that the architecture names is there", () => {
  const named = textsOf("ARCHITECTURE.md", "code_inline").filter((text) => /^[a-z][\w/-]*(\.ts|\/)$/.test(text));
  expect(named.filter((name) => !["src", "."].some((dir) => fs.existsSync(path.join(REPO, dir, name))))).toEqual([]);
});

test("the reference lists each command with each of its flags", () => {
  const usages = textsOf("docs/reference.md", "code_inline");
  const missing = Object.values(COMMANDS)
    .flat()
    .filter(({ description }) => description)
    .flatMap(({ usage, parameters = [] }) => {
      const [name] = usage.split(" ");
      const listed = usages.filter((text) => text.split(" ")[0] === name).join(" ");
      const words = [name, ...parameters.flatMap(({ long }) => long ?? [])];
      return words.filter((word) => !listed.includes(word)).map((word) => `${name}: ${word}`);
    });
  expect(missing).toEqual([]);
});
