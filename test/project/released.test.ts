// What format 1 stored opens whole. The release is built from this repository's own history, and really run.

import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { localDate } from "../../src/base/time.ts";
import { listOperations, listWrittenEntries } from "../../src/history/operations.ts";
import { migrateHistory } from "../../src/learn/migrate.ts";
import { fileNotes } from "../support/api.ts";
import { REPO } from "../support/paths.ts";
import { ARTICLE, SEED } from "../support/plans.ts";
import { times } from "../support/quick.ts";
import { createWiki } from "../support/recall.ts";
import { buildRelease, HAS_HISTORY, RELEASES, releasedCli } from "../support/release.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, DIST, readTree, run, scratchDir, until, writeFiles } from "../support/world.ts";

const released = test.skipIf(!HAS_HISTORY);

released.each(Object.values(RELEASES))(
  "a project, its state and its hooks as %s left them go on working",
  async (commit) => {
    const release = buildRelease(commit);
    const world = await createWorld({
      init: false,
      files: { ...SEED, "daily/2020-01-01.md": "## Old\nA held lesson.\n" },
    });
    const old = async (...args) =>
      JSON.parse(
        (await run(process.execPath, [release, ...args, "--json"], { cwd: world.root, env: world.env })).stdout,
      );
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
  },
);

async function releasedWorld() {
  const world = await createWorld({ init: false, files: SEED });
  const old = releasedCli(world, RELEASES.second);
  await old(["init"]);
  world.commit("Set cwm up");
  const learnOld = async (text, ...flags) => {
    const { id } = await old(["note", text]);
    await old(["compile", ...flags]);
    return id;
  };
  return { world, old, learnOld };
}

released("lines that were lost under the old release are named at the start, and restored", async () => {
  const { world, old, learnOld } = await releasedWorld();
  await learnOld("Taken by git.");
  // This made that release drop its snapshots, so that only a plan has the line.
  await old(["forget", await learnOld("Forgotten.")]);
  const compiled = world.read(ARTICLE);
  world.git(["checkout", "."]);
  await world.json(["init", scratchDir()]);
  expect((await world.start()).message).toContain("cwm compile --again");
  await world.json(["compile", "--again"]);
  expect(world.read(ARTICLE)).toBe(compiled);
});

released("another branch's drafts, and a removed worktree's entries, outlast the upgrade", async () => {
  const { world, old, learnOld } = await releasedWorld();
  world.git(["switch", "-qc", "spike"]);
  await learnOld("The spike's fact.", "--pending");
  world.git(["switch", "-q", "main"]);
  await old(["review"]);
  const cwd = path.join(world.base, "other");
  world.git(["worktree", "add", "-q", "-b", "other", cwd]);
  await old(["note", "Never committed."], { cwd });
  world.git(["worktree", "remove", "--force", cwd]);

  await world.json(["flush"]);
  expect(world.logs()).toContain("Never committed.");
  world.git(["switch", "-q", "spike"]);
  await world.json(["review", "--accept"]);
  expect(world.read(ARTICLE)).toContain("The spike's fact.");
});

released("what the old release writes after the migration is taken in too", async () => {
  const { world, learnOld } = await releasedWorld();
  await learnOld("Learnt before.");
  const before = world.read(ARTICLE);
  await world.json(["status"]);
  await learnOld("Learnt by a worker that was still running.");
  await world.json(["undo"]);
  expect(world.read(ARTICLE)).toBe(before);
  await world.json(["undo"]);
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
});

released("a kill at any point of the migration loses and repeats nothing", async () => {
  const { world, learnOld } = await releasedWorld();
  await learnOld("Learnt before.");
  const { stateDir } = world.project();
  const saved = path.join(world.base, "saved");
  fs.cpSync(stateDir, saved, { recursive: true });
  const kindsOf = () => listOperations(world.project()).map(({ kind, status }) => `${kind} ${status}`);
  for (let point = 1, killed = true; killed; point += 4) {
    fs.rmSync(stateDir, { recursive: true });
    fs.cpSync(saved, stateDir, { recursive: true });
    const args = ["--require", path.join(REPO, "test/support/fault.cjs"), path.join(DIST, "cwm.cjs"), "memory"];
    const { signal } = await run(process.execPath, args, { cwd: world.root, env: { ...world.env, FAULT_AT: point } });
    killed = signal !== null;
    await world.json(["status"]);
    expect(kindsOf().sort(), `killed at ${point}`).toEqual(["compile applied", "compile held", "entry applied"]);
  }
});

test("old copies of entries go straight to the archive, and recent ones become operations", () => {
  const project = createWiki({}).project();
  const copyOf = (id, date) => ({ [`entries/${id}.json`]: JSON.stringify({ id, date, time: "10:00", notes: [] }) });
  writeFiles(project.stateDir, { ...copyOf("aaaaaaaa", "2020-01-01"), ...copyOf("bbbbbbbb", localDate(new Date())) });
  migrateHistory(project);
  expect(listOperations(project).map(({ entry }) => entry.id)).toEqual(["bbbbbbbb"]);
  expect(listWrittenEntries(project).map(({ id }) => id)).toEqual(["aaaaaaaa", "bbbbbbbb"]);
});
