// A team's week at random, on real git: three clones in team mode, and a reviewer. The model is a script.
// WEEK_STEPS=1000 runs the long form, and TEST_SEED picks another week.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { addJob } from "../../src/learn/capture/session-records.ts";
import { shellQuote } from "../../src/project/command.ts";
import { REPO } from "../support/paths.ts";
import { times, useProgram } from "../support/quick.ts";
import { checkoutOf, createTeam } from "../support/team.ts";
import { createSession } from "../support/transcript.ts";
import { DIST, readTree, run } from "../support/world.ts";

const STEPS = Number(process.env.WEEK_STEPS ?? 50);
const NAMES = ["Dev One", "Dev Two", "Dev Three"];
const MERGES = ["merge", "squash", "rebase"];
/** How many points of writing a worker has, roughly. */
const KILL_POINTS = 150;

async function createWeek() {
  const { people, forge } = await createTeam(NAMES);
  const calls = path.join(forge.world.base, "calls.log");
  const model = path.join(forge.world.base, "topic-claude.cjs");
  fs.writeFileSync(calls, "");
  fs.copyFileSync(path.join(REPO, "test/support/topic-claude.cjs"), model);
  for (const [index, world] of people.entries()) {
    useProgram(world, `exec node ${shellQuote(model)}`);
    Object.assign(world.env, { CALLS_LOG: calls, CWM_MAX_CALLS_PER_DAY: "100000" });
    Object.assign(world, { proposal: `cwm/${NAMES[index].toLowerCase().replace(" ", "-")}`, feature: undefined });
  }
  const dice = fc.sample(fc.noBias(fc.nat(1_000_000)), 20 * STEPS);
  const pick = (list) => list[dice.pop() % list.length];
  return {
    people,
    forge,
    calls,
    pick,
    roll: () => dice.pop(),
    facts: [],
    refused: new Set(),
    killed: new Set(),
    serial: 0,
  };
}

/** cwm may change nothing that the user's git commands see. */
async function untouched(world, action) {
  const before = checkoutOf(world);
  await action();
  expect(checkoutOf(world)).toEqual(before);
}

function say(week, world) {
  const fact = `topic ${week.pick(["red", "green", "blue", "gold"])} holds item ${++week.serial} firmly`;
  week.facts.push(fact);
  return createSession(world, [`FACT: ${fact}`]);
}

const isOnFeature = (world) => world.git(["branch", "--show-current"]).trim() !== "main";

/** A conflict is never solved by hand: the author shares again, and then there must be none. */
async function mergeProposal({ forge, pick }, world) {
  if (!forge.has(world.proposal)) return;
  const [how, deletes] = [pick(MERGES), pick([true, false])];
  try {
    forge.merge(world.proposal, how, { deletes });
  } catch {
    const { changed } = await world.json(["share"]);
    // A reviewer's commit is never rewritten, so a branch with one may hold a merge, which a forge cannot rebase.
    const holdsMerge = world.git(["rev-list", "--merges", `origin/main..${world.proposal}`]) !== "";
    if (changed.length > 0) forge.merge(world.proposal, holdsMerge && how === "rebase" ? "squash" : how, { deletes });
  }
}

function finishFeature({ forge, pick }, world) {
  if (!world.feature) return;
  world.git(["push", "-qf", "origin", world.feature]);
  forge.merge(world.feature, pick(MERGES));
  world.git(["switch", "-q", "main"]);
  world.git(["pull", "-q", "--prune", "--rebase"]);
  world.git(["branch", "-qD", world.feature]);
  world.feature = undefined;
}

const ACTIONS = {
  session: (week, world) =>
    untouched(world, () => world.end(say(week, world), { env: { CWM_COMPILE_AFTER_HOUR: week.pick(["0", "24"]) } })),
  async kill(week, world) {
    const { id, file } = say(week, world);
    addJob(world.project(), { id, transcript: file, root: world.root, at: Date.now(), event: "session-end" });
    const args = ["-r", path.join(REPO, "test/support/fault.cjs"), path.join(DIST, "cwm.cjs"), "worker", world.root];
    const env = { ...world.env, CWM_COMPILE_AFTER_HOUR: "0", FAULT_AT: String(1 + (week.roll() % KILL_POINTS)) };
    const before = fs.readFileSync(week.calls, "utf8").length;
    await untouched(world, () => run(process.execPath, args, { env }));
    for (const call of fs.readFileSync(week.calls, "utf8").slice(before).split("\n")) week.killed.add(call);
  },
  share: (_, world) => untouched(world, () => world.json(["share"])),
  merge: mergeProposal,
  review({ forge, pick, refused }, world) {
    if (!forge.has(world.proposal)) return;
    const merged = Object.values(forge.mainTree()).join();
    forge.review(world.proposal, (reviewer) => {
      const lines = Object.entries(readTree(reviewer.root, /^knowledge.concepts/)).flatMap(([file, text]) =>
        [...text.matchAll(/^- (topic .*? firmly).*\n/gm)].map(([line, fact]) => ({ file, text, line, fact })),
      );
      const fresh = lines.filter(({ fact }) => !merged.includes(fact));
      if (fresh.length === 0) return;
      const { file, text, line, fact } = pick(fresh);
      const deletes = pick([true, false]);
      if (deletes) refused.add(fact);
      reviewer.write({ [file]: text.replace(line, deletes ? "" : line.replace(" firmly", " firmly indeed")) });
    });
  },
  branch(week, world) {
    if (world.feature) return void world.git(["switch", "-q", isOnFeature(world) ? "main" : world.feature]);
    world.feature = `feature-${++week.serial}`;
    world.git(["switch", "-qc", world.feature]);
    world.write({ [`src/${world.feature}.js`]: "Work.\n" });
    world.commit();
  },
  finish: finishFeature,
  rebase: (_, world) => void world.git(["pull", "-q", "--rebase", "origin", "main"]),
  async stash(week, world) {
    world.write({ "scratch.txt": "Work.\n" });
    world.git(["stash", "-qu"]);
    await ACTIONS.session(week, world);
    world.git(["stash", "pop", "-q"]);
    world.git(["clean", "-qf", "scratch.txt"]);
  },
};
const ODDS = { session: 5, kill: 1, share: 4, merge: 3, review: 2, branch: 2, finish: 1, rebase: 2, stash: 1 };

test(`after ${STEPS} random steps each fact is in main once, unless it was refused`, {
  timeout: 120_000 + STEPS * 6000,
}, async () => {
  const week = await createWeek();
  const { people, forge, pick } = week;
  const deck = Object.entries(ODDS).flatMap(([name, odds]) => Array(odds).fill(name));
  for (let step = 0; step < STEPS; step++) await ACTIONS[pick(deck)](week, pick(people));

  for (const world of people) finishFeature(week, world);
  for (const world of people) {
    await world.json(["flush"]);
    if ((await world.json(["share"])).changed.length > 0) await mergeProposal(week, world);
  }
  for (const world of people) expect(await world.json(["share"])).toMatchObject({ changed: [] });

  const wiki = Object.values(forge.mainTree()).join("\n");
  expect(week.facts.filter((fact) => times(wiki, fact) !== (week.refused.has(fact) ? 0 : 1))).toEqual([]);
  expect(wiki.match(/.*\(unmerged.*/g)).toBeNull();
  // A kill between a reply and its record is the one way to pay twice.
  const calls = fs.readFileSync(week.calls, "utf8").split("\n").filter(Boolean);
  const repeated = calls.filter((call, index) => calls.indexOf(call) < index);
  expect(repeated.filter((call) => !week.killed.has(call))).toEqual([]);
  console.log(`${week.facts.length} facts, ${week.refused.size} refused, ${repeated.length} asked again after a kill`);
});
