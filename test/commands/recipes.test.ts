// The shell steps of the CI recipes, on real git and the built cwm. GitHub's own programs and npm are stand-ins.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { REPO } from "../support/paths.ts";
import { createWorld, DIST, run } from "../support/world.ts";

/** Like npm 12, they refuse what the command line does not allow. */
const STAND_INS = {
  npx: `[ "$2" = --allow-git=root ] || exit 1; shift 3; exec node '${DIST}/cwm.cjs' "$@"`,
  npm: '[ "$3" = "--allow-scripts=$4" ]',
  gh: `[ "$2" = list ] && { [ "$OPEN" ] && echo "$OPEN"; exit; }; cat > "$RUNNER_TEMP/body"`,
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
