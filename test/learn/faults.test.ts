// Nothing lost: the worker is killed around every kind of write, and meets a full disk and a read-only folder.
// FAULT_KILLS=1000 runs the long form; TEST_SEED picks other points.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isRunning } from "../../src/base/process.ts";
import { addJob } from "../../src/learn/capture/session-records.ts";
import { REPO } from "../support/paths.ts";
import { times, useQuickClaude } from "../support/quick.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, DIST, readTree, run, until } from "../support/world.ts";

const KILLS = Number(process.env.FAULT_KILLS ?? 24);
const FACTS = ["alpha is the first fact", "beta is the second fact", "gamma is the third fact"];
const LEFT = "# Left\n\nWritten by a person.\n";

async function prepare() {
  const world = await createWorld({
    files: { "knowledge/concepts/left.md": LEFT },
    env: { CWM_COMPILE_AFTER_HOUR: "0" },
  });
  useQuickClaude(world);
  const project = world.project();
  for (const facts of [FACTS.slice(0, 2), FACTS.slice(2)]) {
    const { id, file } = createSession(
      world,
      facts.map((fact) => `FACT: ${fact}`),
    );
    addJob(project, { id, transcript: file, root: world.root, at: Date.now(), event: "session-end" });
  }
  const folders = [project.stateDir, project.knowledgeDir, project.dailyDir];
  const copyOf = (index) => path.join(world.base, `copy-${index}`);
  for (const [index, dir] of folders.entries()) fs.cpSync(dir, copyOf(index), { recursive: true });
  const reset = () => {
    for (const [index, dir] of folders.entries()) {
      fs.rmSync(dir, { recursive: true });
      fs.cpSync(copyOf(index), dir, { recursive: true });
    }
  };
  const worker = (env = {}) =>
    run(
      process.execPath,
      ["-r", path.join(REPO, "test/support/fault.cjs"), path.join(DIST, "cwm.cjs"), "worker", world.root],
      {
        env: { ...world.env, FAULT_AT: "Infinity", ...env },
      },
    );
  return { world, reset, worker };
}

function expectWhole(world, when) {
  const wiki = readTree(path.join(world.root, "knowledge/concepts"));
  expect(Object.keys(wiki), when).toEqual(["left.md", "right.md"]);
  expect(wiki["left.md"].startsWith(LEFT), when).toBe(true);
  for (const fact of FACTS) {
    expect(
      [world.logs(), wiki["left.md"], wiki["right.md"]].map((text) => times(text, fact)),
      when,
    ).toEqual([1, 1, 1]);
  }
  expect(times(world.logs(), "cwm:compiled"), when).toBe(2);
  expect(
    Object.keys(readTree(world.root)).filter((name) => name.includes("cwm-tmp")),
    when,
  ).toEqual([]);
  expect(
    Object.keys(readTree(world.project().stateDir)).filter((name) => /^(queue\/\w|jobs\/\w|journal)/.test(name)),
    when,
  ).toEqual([]);
}

test(`after ${KILLS} kills each fact is logged once and each batch is whole`, {
  timeout: 60_000 + KILLS * 3000,
}, async () => {
  const { world, reset, worker } = await prepare();
  const points = Number((await worker()).stdout);
  expectWhole(world, "with no fault");
  const [first, ...again] = fc.sample(fc.noBias(fc.nat(points)), 2 * KILLS + 1);
  let kills = 0;
  // A stride walks every point in the long form. A second kill hits the recovery itself.
  for (let trial = 0; kills < KILLS; trial++) {
    reset();
    const plan = [1 + ((first + trial * (KILLS > points ? 1 : 37)) % points), 1 + (again[trial] % 60)];
    for (const at of plan) if ((await worker({ FAULT_AT: String(at) })).signal === "SIGKILL") kills++;
    await worker();
    expectWhole(world, `killed at points ${plan}`);
  }
  if (process.env.FAULT_KILLS) console.log(`${kills} kills over ${points} points`);
});

test("a disk that fills up at any write loses nothing", { timeout: 60_000 + KILLS * 3000 }, async () => {
  const { world, reset, worker } = await prepare();
  const points = Number((await worker({ FAULT: "full" })).stdout);
  const all = Array.from({ length: points }, (_, index) => index + 1);
  for (const at of KILLS > points ? all : fc.sample(fc.noBias(fc.constantFrom(...all)), 8)) {
    reset();
    await worker({ FAULT: "full", FAULT_AT: String(at) });
    await worker();
    expectWhole(world, `full at point ${at}`);
  }
});

test.each(["daily", "knowledge/concepts"])("a read-only %s/ keeps the work and names the cause", async (folder) => {
  const { world } = await prepare();
  // Modes do not bind root, so there the commands run as another user.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) {
    fs.chmodSync(path.dirname(world.base), 0o755);
    for (const name of ["", ...fs.readdirSync(world.base, { recursive: true })])
      fs.lchownSync(path.join(world.base, name), 65534, 65534);
  }
  fs.chmodSync(path.join(world.root, folder), 0o555);
  const blocked = await world.cwm(["flush"], user);
  expect([blocked.code, blocked.stdout]).toEqual([1, expect.stringMatching(/permission is denied/)]);
  expect(world.read("knowledge/concepts/left.md")).toBe(LEFT);
  expect(world.logs()).not.toContain("cwm:compiled");
  expect((await world.start({}, { ...user, env: { CWM_DRY_START: "1" } })).message).toMatch(/permission is denied/);

  fs.chmodSync(path.join(world.root, folder), 0o755);
  await world.json(["flush"], user);
  expectWhole(world, "once writable");
  expect((await world.json(["status"], user)).today.calls).toBe(folder === "daily" ? 3 : 4);
  expect((await world.start({}, user)).message).toMatch(/^cwm: Learnt since last time: [^\n]*$/);
});

test("50 sessions that end at once, in two worktrees, each land once and leave no process", async () => {
  const world = await createWorld({ env: { CWM_MAX_CALLS_PER_DAY: "100" } });
  useQuickClaude(world);
  world.commit();
  const second = path.join(world.base, "second");
  world.git(["worktree", "add", "-q", second]);
  const roots = [world.root, second];
  const sessions = Array.from({ length: 50 }, (_, n) =>
    createSession(world, [`FACT: session number ${n} spoke`], { cwd: roots[n % 2] }),
  );
  await Promise.all(sessions.map(({ payload }) => world.hook("SessionEnd", payload, { cwd: payload.cwd })));
  await world.waitForWorker();
  const ours = async () =>
    (await run("ps", ["-Ao", "pid,args"], {})).stdout
      .split("\n")
      .filter((line) => line.includes(world.base) && isRunning(Number.parseInt(line, 10)));
  await until(async () => (await ours()).length === 0, "every process to leave");
  const logs = roots.map((root) => world.logs(root));
  for (const n of sessions.keys())
    expect(logs.map((text) => times(text, `number ${n} spoke`))).toEqual([1 - (n % 2), n % 2]);
  expect((await world.json(["status"])).today.calls).toBe(50);
});
