// What format 1 stored opens whole. The release is built from this repository's own history, and really run.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { fileNotes } from "../support/api.ts";
import { REPO } from "../support/paths.ts";
import { ARTICLE, SEED } from "../support/plans.ts";
import { times } from "../support/quick.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree, run, scratchDir, until } from "../support/world.ts";

const FORMAT_1 = "34bb4d7";
const HAS_HISTORY = spawnSync("git", ["cat-file", "-e", FORMAT_1], { cwd: REPO }).status === 0;

function buildRelease() {
  const dir = scratchDir();
  const input = execFileSync("git", ["archive", FORMAT_1], { cwd: REPO, maxBuffer: 2 ** 26 });
  execFileSync("tar", ["-xf", "-"], { cwd: dir, input });
  fs.symlinkSync(path.join(REPO, "node_modules"), path.join(dir, "node_modules"));
  execFileSync(process.execPath, ["--preserve-symlinks", "scripts/build.mjs"], { cwd: dir });
  return path.join(dir, "dist/cwm.cjs");
}

test.skipIf(!HAS_HISTORY)("a project, its state and its hooks as format 1 left them go on working", async () => {
  const release = buildRelease();
  const world = await createWorld({
    init: false,
    files: { ...SEED, "daily/2020-01-01.md": "## Old\nA held lesson.\n" },
  });
  const old = async (...args) =>
    JSON.parse((await run(process.execPath, [release, ...args, "--json"], { cwd: world.root, env: world.env })).stdout);
  const endOld = async (session, env) => {
    await world.hook("SessionEnd", session.payload, { env });
    await until(
      async () => !(await old("status")).workerRunning && !Object.keys(readTree(world.home, /state.*jobs/)).length,
    );
  };
  const today = () => `daily/${new Date().toISOString().slice(0, 10)}.md`;
  const learnOld = async (text, ...flags) => {
    const { id } = await old("note", text);
    await old("compile", "--file", today(), ...flags);
    return id;
  };
  await old("init");
  const [logged, queued, secret] = ["logged then", "queued then", "private then"].map((text) =>
    createSession(world, [`FACT: this was ${text}`]),
  );
  await endOld(logged);
  await endOld(secret, { CWM_CAPTURE: "0" });
  await old("forget", await learnOld("Forgotten then."));
  await learnOld("Rejected then.");
  await old("undo");
  const doomed = await learnOld("Forgotten now.");
  await learnOld("Undone now.");
  await learnOld("Drafted then.", "--pending");
  await endOld(queued, { CWM_MAX_CALLS_PER_DAY: "0" });
  const settings = readTree(path.join(world.root, ".claude"), /settings/);
  const calls = world.api.requests.length;

  // Updating the engine from another project leaves this one with the released settings.
  await world.json(["init", scratchDir()]);
  expect(readTree(path.join(world.root, ".claude"), /settings/)).toEqual(settings);
  expect(await world.json(["status"])).toMatchObject({ queued: 1, drafts: 1, uncompiled: 2, today: { calls } });
  await world.json(["undo"]);
  await world.json(["review", "--accept"]);
  await world.json(["forget", doomed]);
  world.api.script.compile = fileNotes;
  await world.end(logged.say("FACT: this was said now"), { env: { CWM_COMPILE_AFTER_HOUR: "0" } });
  await world.json(["import", "--again"]);

  const known = ["logged then", "Drafted then", "queued then", "said now"];
  expect(
    world
      .read(ARTICLE)
      .match(/\w+ (then|now)/g)
      .sort(),
  ).toEqual(known.toSorted());
  for (const text of known) expect(times(world.logs(), `${text}\n`) + times(world.logs(), `: ${text}`), text).toBe(1);
  expect(JSON.stringify(world.api.requests)).not.toMatch(/private then|A held lesson/);
  expect((await world.start()).context).toContain("this was said now");
  // A teammate who has not updated reads what this release wrote.
  expect(await old("status")).toMatchObject({ uncompiled: 1 });
});
