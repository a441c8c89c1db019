// The shell steps of the CI recipes, on real git and the built cwm. GitHub's own programs and npm are stand-ins.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { inTurn } from "../support/loopback.ts";
import { findClient, REPO } from "../support/paths.ts";
import { times } from "../support/quick.ts";
import { createWorld, DIST, run } from "../support/world.ts";

/** Like npm 12, they refuse what the command line does not allow. */
const STAND_INS = {
  npx: `[ "$2" = --allow-git=root ] || exit 1; shift 3; exec node '${DIST}/cwm.cjs' "$@"`,
  npm: '[ "$3" = "--allow-scripts=$4" ]',
  gh: `[ "$2" = list ] && { [ "$OPEN" ] && echo "$OPEN$([ "$6" != merged ] || echo "$MERGED")"; exit; }; cat > "$RUNNER_TEMP/body"`,
};

async function createRunner(options = {}) {
  const world = await createWorld(options);
  world.remote = path.join(world.base, "remote.git");
  await world.json(["note", "Refunds never retry."], { env: { CWM_WRITE_TO: "tree", CWM_AUTO_COMPILE: "0" } });
  world.commit();
  world.git(["clone", "-q", "--bare", ".", world.remote]);
  world.checkout = path.join(world.base, "checkout");
  world.git(["clone", "-q", world.remote, world.checkout]);
  for (const [name, body] of Object.entries(STAND_INS)) {
    fs.writeFileSync(path.join(world.env.PATH, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return world;
}

/** Runs a recipe's steps as Actions would, and gives what the failed ones printed. */
async function runRecipe(world, name, variables = {}) {
  const [job] = Object.values(parse(world.read(path.join(REPO, "docs/recipes", name))).jobs);
  const GITHUB_OUTPUT = path.join(world.base, "outputs");
  fs.writeFileSync(GITHUB_OUTPUT, "");
  const given = { GITHUB_OUTPUT, RUNNER_TEMP: world.base, GITHUB_BASE_REF: "main", SOURCE: "git+file:///cwm" };
  const env = { ...world.env, ...job.env, ...given, ...variables };
  const failures = [];
  for (const step of job.steps.filter((each) => each.run)) {
    if (failures.length > 0 && !step.if?.includes("!cancelled()")) continue;
    if (step.if?.includes("count == '0'") && !world.read(GITHUB_OUTPUT).includes("count=0")) continue;
    if (step.if?.includes("vars.CWM_VERIFY") && !env.CWM_VERIFY) continue;
    const result = await run("bash", ["-eo", "pipefail", "-c", step.run], { cwd: world.checkout, env });
    if (result.code !== 0) failures.push(`${step.name}: ${result.stdout}${result.stderr}`);
  }
  return failures;
}

const proposed = (world) => world.git(["diff", "main", "wiki-compile"], { cwd: world.remote });
const settingsWith = (env) => ({ files: { ".claude/settings.json": JSON.stringify({ env }) } });

test.each([
  ["logs inside the wiki", { files: { "knowledge/daily/.gitkeep": "" } }],
  ["drafts in a folder of its own", settingsWith({ CWM_KNOWLEDGE_DIR: "docs/wiki", CWM_COMPILE_PENDING: "1" })],
  ["team mode", { init: ["--team"] }],
])("compile opens a pull request for a project with %s", async (_, options) => {
  const world = await createRunner(options);
  expect(await runRecipe(world, "wiki-compile.yml", { OPEN: "0" })).toEqual([]);
  expect(proposed(world)).toMatch(/^\+- Refunds never retry/m);
  expect(world.read(path.join(world.base, "body"))).toContain("facts.md");
});

test("compile pays nothing while its pull request is open, and fails where gh does", async () => {
  const world = await createRunner();
  expect(await runRecipe(world, "wiki-compile.yml", { OPEN: "1" })).toEqual([]);
  expect(await runRecipe(world, "wiki-compile.yml", { OPEN: "" })).toHaveLength(1);
  expect(world.api.requests).toEqual([]);
});

test("compile builds on a reviewer's commit after a close, and not after a merge", async () => {
  const world = await createRunner();
  const here = { cwd: world.checkout };
  await runRecipe(world, "wiki-compile.yml", { OPEN: "0" });
  world.write({ "knowledge/concepts/review.md": "# Review\n" }, world.checkout);
  const review = world.commit("Review", here);
  world.git(["push", "-q", "origin", "HEAD:wiki-compile"], here);
  await world.json(["note", "Cards lock at four tries."]);
  world.commit();
  world.git(["push", "-q", world.remote, "main"]);
  const night = async () => {
    world.git(["fetch", "-q"], here);
    world.git(["reset", "-q", "--hard", "origin/main"], here);
    expect(await runRecipe(world, "wiki-compile.yml", { OPEN: "0", MERGED: world.merged ?? "" })).toEqual([]);
    return world.git(["rev-list", "wiki-compile"], { cwd: world.remote });
  };
  world.merged = await night();
  expect(world.merged).toContain(review);
  expect(proposed(world)).toMatch(/Refunds never retry.*Cards lock/s);
  expect(await night()).not.toContain(review);
});

test("lint passes a sound change, and fails one that breaks a link", async () => {
  const world = await createRunner();
  expect(await runRecipe(world, "wiki-lint.yml")).toEqual([]);
  world.write({ "knowledge/concepts/a.md": "# A\n\nSee [[nowhere]].\n" }, world.checkout);
  world.commit("Link", { cwd: world.checkout });
  expect(await runRecipe(world, "wiki-lint.yml")).toEqual([expect.stringContaining("nowhere")]);
});

test("lint has the model check a line whose file has changed, but only where that is turned on", async () => {
  const files = { "pay.ts": "tries(3);\n", "knowledge/concepts/a.md": "# A\n\n`pay.ts` tries 3 times.\n" };
  const world = await createRunner({ files });
  world.api.script.other = () => ({ output: { verdicts: [] } });
  world.write({ "pay.ts": "tries(5);\n" }, world.checkout);
  await runRecipe(world, "wiki-lint.yml");
  expect(world.api.requests).toEqual([]);
  expect(await runRecipe(world, "wiki-lint.yml", { CWM_VERIFY: "1" })).toEqual([]);
  expect(world.api.requests[0].text).toContain("+tries(5);");
});

describe("on a fresh home", () => {
  const ARTICLE = { "knowledge/concepts/orders.md": "# Orders\n\nORDERS-MARK\n" };
  const TASK = 'Write "done" $(id).\nFACT: The bank pays twice.';

  async function freshRunner(options = {}) {
    const world = await createRunner({ files: ARTICLE, ...options });
    fs.rmSync(world.home, { recursive: true });
    fs.mkdirSync(world.home);
    fs.symlinkSync(findClient(), path.join(world.env.PATH, "claude"));
    return world;
  }

  test("with no cwm, the committed hook gives the articles", async () => {
    const world = await freshRunner();
    await world.claude(["-p", "Hello"], { cwd: world.checkout });
    expect(world.api.of("chat")[0].text).toContain("ORDERS-MARK");
  });

  test.each([
    ["", {}],
    [", in team mode too", { init: ["--team"] }],
  ])("the job's pull request has the work and the entry, and nothing else%s", async (_, options) => {
    const world = await freshRunner({ ...options, env: { CWM_COMPILE_AFTER_HOUR: "0" } });
    const input = { file_path: path.join(world.checkout, "done.txt"), content: "done" };
    world.api.script.chat = inTurn({ tool: "Write", input });
    expect(await runRecipe(world, "agent-job.yml", { TASK, GITHUB_RUN_ID: "7" })).toEqual([]);
    expect(times(world.api.of("chat")[0].text, "ORDERS-MARK")).toBe(1);
    const diff = (...flags) => world.git(["diff", ...flags, "main", "agent-7"], { cwd: world.remote });
    expect(diff("--name-only")).toMatch(/^daily\/\S+\.md\ndone\.txt\n$/);
    expect(times(diff(), "**Fact**: The bank pays twice.")).toBe(1);
  });

  test("an agent that commits by itself can flush its own session first", async () => {
    const world = await freshRunner();
    const cwd = world.checkout;
    await world.json(["init", "--local"], { cwd });
    const command = "~/.claude/memory-scripts/cwm flush && git add --all && git diff --cached";
    world.api.script.chat = inTurn({ tool: "Bash", input: { command } });
    await world.claude(["-p", TASK, "--allowedTools", "Bash"], { cwd });
    await world.waitForWorker(cwd);
    expect(world.git(["diff", "--cached"], { cwd })).toContain("The bank pays twice.");
    expect(times(world.logs(cwd), "**Fact**: The bank pays twice.")).toBe(1);
  });
});
