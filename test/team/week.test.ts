// A team's week at random, on real git: three clones in team mode, one of them with a fork, and a reviewer.
// The model is a script. WEEK_STEPS=1000 runs the long form, and TEST_SEED picks another week.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { addJob } from "../../src/learn/capture/session-records.ts";
import { shellQuote } from "../../src/project/command.ts";
import { REPO } from "../support/paths.ts";
import { times, useProgram } from "../support/quick.ts";
import { checkoutOf, createTeam, objectsOf, useFork } from "../support/team.ts";
import { createSession } from "../support/transcript.ts";
import { DIST, readTree, run } from "../support/world.ts";

const STEPS = Number(process.env.WEEK_STEPS ?? 40);
const NAMES = ["Dev One", "Dev Two", "Dev Three"];
const TOPICS = ["red", "green", "blue", "gold"];
const MERGES = ["merge", "squash", "rebase"];
/** How many points of writing a worker has, roughly. */
const KILL_POINTS = 150;

async function createWeek() {
  const { people, forge, remote } = await createTeam(NAMES);
  const fork = useFork(people[2], remote);
  forge.world.git(["remote", "add", "fork", fork]);
  forge.forks["cwm/dev-three"] = "fork";
  const calls = path.join(forge.world.base, "calls.log");
  const model = path.join(forge.world.base, "topic-claude.cjs");
  fs.writeFileSync(calls, "");
  fs.copyFileSync(path.join(REPO, "test/support/topic-claude.cjs"), model);
  for (const [index, world] of people.entries()) {
    useProgram(world, `exec node ${shellQuote(model)}`);
    Object.assign(world.env, { CALLS_LOG: calls, CWM_MAX_CALLS_PER_DAY: "100000" });
    Object.assign(world, { proposal: `cwm/${NAMES[index].toLowerCase().replace(" ", "-")}`, regrets: [] });
    world.upstream = index === 2 ? "upstream" : "origin";
    world.git(["branch", "long-lived"]);
  }
  const dice = fc.sample(fc.noBias(fc.nat(1_000_000)), 20 * STEPS);
  const pick = (list) => list[dice.pop() % list.length];
  return {
    people,
    forge,
    remotes: [remote, fork],
    calls,
    pick,
    roll: () => dice.pop(),
    facts: [],
    refused: new Set(),
    killed: new Set(),
    /** How often each thing happened. */
    tally: {},
    descriptions: [],
    privates: [],
    serial: 0,
  };
}

/** cwm may change nothing that the user's git commands see. */
async function untouched(world, action) {
  const before = checkoutOf(world);
  await action();
  expect(checkoutOf(world)).toEqual(before);
}

const wordsFor = (week, what) => `topic ${week.pick(TOPICS)} holds ${what} ${++week.serial} firmly`;
const tally = (week, name) => Object.assign(week.tally, { [name]: (week.tally[name] ?? 0) + 1 });
const someHour = ({ pick }) => ({ env: { CWM_COMPILE_AFTER_HOUR: pick(["0", "24"]) } });

/** Whatever else happened since, a person takes a secret back before they next share. */
async function share(week, world) {
  for (const takeBack of world.regrets.splice(0)) await takeBack();
  const shared = await world.json(["share"]);
  week.descriptions.push(shared.description);
  return shared;
}

/** A session that says a secret, and the id of its entry. */
async function tell(week, world) {
  const secret = wordsFor(week, "secret");
  const session = createSession(world, [`FACT: ${secret}`]);
  await world.end(session, someHour(week));
  const { entries } = await world.json(["log"]);
  return { session, id: entries.find(({ notes }) => notes[0].text === secret).id };
}

function say(week, world) {
  const fact = wordsFor(week, "item");
  week.facts.push(fact);
  return createSession(world, [`FACT: ${fact}`]);
}

const isOnFeature = (world) => world.git(["branch", "--show-current"]).trim() !== "main";

/** A conflict is never solved by hand: the author shares again, and then there must be none. */
async function mergeProposal(week, world, seen = undefined) {
  const { forge, pick } = week;
  if (!forge.has(world.proposal)) return;
  const [how, deletes] = [pick(MERGES), pick([true, false])];
  try {
    forge.merge(world.proposal, how, { deletes, commit: seen });
    if (seen) tally(week, "merged late");
  } catch {
    const { changed } = await share(week, world);
    // A reviewer's commit is never rewritten, so a branch with one may hold a merge, which a forge cannot rebase.
    const holdsMerge = world.git(["rev-list", "--merges", `${world.upstream}/main..${world.proposal}`]) !== "";
    if (changed.length > 0) forge.merge(world.proposal, holdsMerge && how === "rebase" ? "squash" : how, { deletes });
  }
}

function finishFeature({ forge, pick }, world) {
  if (!world.feature) return;
  world.git(["push", "-qf", "origin", world.feature]);
  forge.forks[world.feature] = forge.forks[world.proposal];
  forge.merge(world.feature, pick(MERGES));
  world.git(["switch", "-q", "main"]);
  world.git(["pull", "-q", "--prune", "--rebase"]);
  world.git(["branch", "-qD", world.feature]);
  world.feature = undefined;
}

const ACTIONS = {
  session: (week, world) => untouched(world, () => world.end(say(week, world), someHour(week))),
  async kill(week, world) {
    const { id, file } = say(week, world);
    addJob(world.project(), { id, transcript: file, root: world.root, at: Date.now(), event: "session-end" });
    const args = ["-r", path.join(REPO, "test/support/fault.cjs"), path.join(DIST, "cwm.cjs"), "worker", world.root];
    const env = { ...world.env, CWM_COMPILE_AFTER_HOUR: "0", FAULT_AT: String(1 + (week.roll() % KILL_POINTS)) };
    const before = fs.readFileSync(week.calls, "utf8").length;
    await untouched(world, () => run(process.execPath, args, { env }));
    for (const call of fs.readFileSync(week.calls, "utf8").slice(before).split("\n")) week.killed.add(call);
  },
  async private(week, world) {
    const { session, id } = await tell(week, world);
    world.regrets.push(() => session.say("cwm: off the record"));
    week.privates.push(() => world.json(["forget", id]));
  },
  async forget(week, world) {
    const { id } = await tell(week, world);
    world.regrets.push(() => world.json(["forget", id]));
  },
  async reject(week, world) {
    for (const takeBack of world.regrets.splice(0)) await takeBack();
    for (const command of [["flush"], ["compile"], ["note", wordsFor(week, "secret")]]) await world.json(command);
    const steps = week.pick([
      [
        ["compile", "--pending"],
        ["review", "--reject"],
      ],
      [["compile"], ["undo"]],
    ]);
    for (const command of steps) await world.json(command);
  },
  share: (week, world) => untouched(world, () => share(week, world)),
  /** The maintainer merges what they fetched before the author's last push. */
  async late(week, world) {
    if (!week.forge.has(world.proposal)) return;
    const seen = week.forge.look(world.proposal);
    await ACTIONS.session(week, world);
    await share(week, world);
    await mergeProposal(week, world, seen);
  },
  /** A branch from the first day knows what the default branch had at the last fetch. */
  async visit({ pick }, world) {
    world.git(["fetch", "-q", world.upstream]);
    const patches = world.git(["diff", "long-lived", `${world.upstream}/main`, "--", "knowledge"]);
    const fact = pick(patches.match(/item \d+ firmly/g) ?? []);
    if (!fact) return;
    world.git(["switch", "-q", "long-lived"]);
    const { hits } = await world.json(["search", fact]);
    expect(JSON.stringify(hits.filter(({ path }) => path.includes("knowledge/")))).toContain(fact);
    world.git(["switch", "-q", "-"]);
  },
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
  rebase: (_, world) => void world.git(["pull", "-q", "--rebase", world.upstream, "main"]),
  async stash(week, world) {
    world.write({ "scratch.txt": "Work.\n" });
    world.git(["stash", "-qu"]);
    await ACTIONS.session(week, world);
    world.git(["stash", "pop", "-q"]);
    world.git(["clean", "-qf", "scratch.txt"]);
  },
};
const ODDS = {
  ...{ session: 6, kill: 1, stash: 1, private: 1, forget: 1, reject: 1 },
  ...{ share: 5, late: 1, merge: 3, review: 2, branch: 2, finish: 1, rebase: 2, visit: 1 },
};

test(`after ${STEPS} random steps each fact is in main once, unless it was refused, and no secret has left`, {
  timeout: 120_000 + STEPS * 6000,
}, async () => {
  const week = await createWeek();
  const { people, forge, pick } = week;
  const deck = Object.entries(ODDS).flatMap(([name, odds]) => Array(odds).fill(name));
  for (let step = 0; step < STEPS; step++) {
    const [name, world] = [pick(deck), pick(people)];
    tally(week, name);
    await ACTIONS[name](week, world);
  }

  for (const world of people) finishFeature(week, world);
  for (const world of people) await share(week, world);
  // A line in an article that a private session began can follow only once that session's entry is forgotten.
  for (const forget of week.privates) await forget();
  for (const world of people) {
    // The last labels go with a proposal that is made anyway.
    await ACTIONS.session(week, world);
    await share(week, world);
    await mergeProposal(week, world);
  }
  for (const world of people) expect(await world.json(["share"])).toMatchObject({ changed: [] });

  const wiki = Object.values(forge.mainTree()).join("\n");
  expect(week.facts.filter((fact) => times(wiki, fact) !== (week.refused.has(fact) ? 0 : 1))).toEqual([]);
  expect(wiki.match(/.*\(unmerged.*/g)).toBeNull();
  const left = [...week.remotes.map((remote) => objectsOf(forge.world, remote)), ...week.descriptions].join();
  expect(left.match(/secret \d+/g)).toBeNull();
  // A call is paid twice only after a kill between a reply and its record, or where a fact had to go as a note.
  const wentAsNote = (call) => left.includes(call.replace("compile ", "Not compiled yet: "));
  const calls = fs.readFileSync(week.calls, "utf8").split("\n").filter(Boolean);
  const repeated = calls.filter((call, index) => calls.indexOf(call) < index);
  expect(repeated.filter((call) => !week.killed.has(call) && !wentAsNote(call))).toEqual([]);
  console.log(`${week.facts.length} facts, ${week.refused.size} refused, ${repeated.length} asked again`, week.tally);
});
