import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { moveCursor, packSeen, readCursor } from "../../../src/learn/capture/cursors.ts";
import { requestCapture } from "../../../src/learn/capture/jobs.ts";
import { listSessions } from "../../../src/learn/capture/session-records.ts";
import { takeInSessions } from "../../../src/learn/migrate.ts";
import { createBench } from "../../support/capture.ts";
import { useQuickClaude } from "../../support/quick.ts";
import {
  assistantLine,
  chain,
  createCodexSession,
  createGeminiSession,
  createSession,
  geminiPrompt,
  toJsonl,
  userLine,
} from "../../support/transcript.ts";
import { createWorld, writeFiles } from "../../support/world.ts";

const exchange = (text, more = {}) => [userLine(text, more), assistantLine("ok", more)];
const turn = (name, text, parentUuid) => chain([userLine(text, { parentUuid }), assistantLine("ok")], name);

function createRepository() {
  const bench = createBench();
  bench.git("init", "-qb", "main");
  bench.git("commit", "-qm", "Start", "--allow-empty");
  return bench;
}

test.each([
  ["another agent's", [{ role: "user", message: { content: [{ type: "text", text: "WORDS" }] } }], "role, message"],
  ["a renamed type", [{ type: "mode" }, { type: "human_turn", text: "WORDS" }], "human_turn"],
  ["a moved field", [{ type: "user", message: { parts: ["WORDS"] } }], '"user"'],
  ["a wholly new kind of line", [{ type: "mode" }, { type: "turn", who: "me", text: "WORDS" }], '"turn"'],
])("%s format is named, and stays to be read once it is known", async (_, lines, name) => {
  const bench = createBench();
  const session = createSession(bench);
  fs.writeFileSync(session.file, toJsonl(lines));
  await bench.end(session);
  const [sentence] = bench.uncaptured();
  expect(sentence).toMatch(new RegExp(`^1 session not captured: .*${session.id}.*unknown format.*${name}`));
  expect(sentence).not.toContain("WORDS");
  expect(readCursor(bench.project(), session.id)?.offset ?? 0).toBeLessThanOrEqual(toJsonl(lines.slice(0, -1)).length);

  fs.writeFileSync(session.file, toJsonl([...lines.slice(0, -1), userLine("now known")]));
  requestCapture(bench.project(), {});
  await bench.work();
  expect(bench.queued()).toEqual(["now known"]);
  expect(bench.uncaptured()).toEqual([]);
});

test("where the format changes in mid-session, the known part is captured and the cursor waits", async () => {
  const bench = createBench();
  const session = createSession(bench, ["known"]);
  const { size } = fs.statSync(session.file);
  await bench.end(session.add({ type: "user_v2", text: "new" }));
  expect(bench.queued()).toEqual(["known"]);
  expect(readCursor(bench.project(), session.id).offset).toBe(size);
});

test.each([
  ["no transcript", (file) => fs.rmSync(file)],
  ["an empty transcript", () => {}],
  ["only the client's lines", (file) => fs.writeFileSync(file, toJsonl([{ type: "mode" }, userLine("Warmup")]))],
])("a session with %s had nothing to capture", async (_, prepare) => {
  const bench = createBench();
  const session = createSession(bench);
  prepare(session.file);
  await bench.end(session);
  expect(bench.state("flush.log")).toMatch(/^[^\n]* EMPTY .*nothing to capture\n$/);
});

test("a rewind takes words out of the queue", async () => {
  const bench = createBench();
  const session = createSession(bench).add(...turn("a", "kept", null), ...turn("b", "rewound", "a1"));
  await bench.end(session);
  await bench.end(session.add(...turn("c", "instead", "a1")));
  expect(bench.queued()).toEqual(["kept", "instead"]);
});

test("after a rewind past a logged fact, the user is told once how to forget it", async () => {
  const world = await createWorld();
  useQuickClaude(world);
  const session = createSession(world).add(...turn("a", "hello", null), ...turn("b", "FACT: the limit is three", "a1"));
  await world.end(session);
  const [, id] = /cwm:end (\w+)/.exec(world.logs());
  await world.end(session.add(...turn("c", "hello again", "a1")));
  expect((await world.start()).message).toContain(`cwm forget ${id}`);
  await world.end(session.add(...turn("d", "and again", "a1")));
  expect((await world.start()).message ?? "").not.toContain("cwm forget");
});

test("an approved plan is captured once, however often the client repeats it", async () => {
  const bench = createBench();
  const plan = () => userLine("Implement the following plan:\n\n1. Use pg");
  await bench.end(createSession(bench).add(plan(), plan(), plan()));
  await bench.end(createSession(bench).add(plan()));
  expect(bench.queued()).toEqual(["1. Use pg"]);
});

test("a headless run's prompt is a program's, in an excerpt of its own", async () => {
  const bench = createBench();
  const lines = [...exchange("bot", { entrypoint: "sdk-cli" }), ...exchange("person", { entrypoint: "cli" })];
  await bench.end(createSession(bench).add(...lines));
  expect(bench.excerpts().map(({ headless, messages }) => `${headless} ${messages[0].role}`)).toEqual([
    "true program",
    "undefined user",
  ]);
});

test("CWM_CAPTURE=interactive skips the headless sessions that it was set for", async () => {
  const bench = createBench();
  const run = (text, entrypoint) => createSession(bench).add(...exchange(text, { entrypoint }));
  bench.leave(run("skipped", "sdk-cli"), { CWM_CAPTURE: "interactive" });
  bench.leave(run("person", "cli"), { CWM_CAPTURE: "interactive" });
  await bench.end(run("bot", "sdk-cli"));
  expect(bench.queued().sort()).toEqual(["bot", "person"]);
});

test("an excerpt has the transcript's branch, and never spans two", async () => {
  const bench = createRepository();
  const lines = ["spike", "HEAD", "other"].flatMap((gitBranch) => exchange("words", { gitBranch }));
  await bench.end(createSession(bench).add(...lines));
  expect(bench.excerpts().map(({ branch }) => branch)).toEqual(["spike", undefined, "other"]);
});

test.each([[[]], [["pack-refs", "--all"]]])(
  "the branch and commit are the hook's, not the worker's (git %j)",
  async (args) => {
    const bench = createRepository();
    bench.git("switch", "-qc", "spike/a");
    bench.git("commit", "-qm", "Try", "--allow-empty");
    if (args.length > 0) bench.git(...args);
    const commit = bench.git("rev-parse", "--short", "HEAD");
    bench.leave(createGeminiSession(bench).say("words"));
    bench.git("switch", "-q", "main");
    requestCapture(bench.project(), {});
    await bench.work();
    expect(bench.excerpts()).toMatchObject([{ branch: "spike/a", commit }]);
  },
);

test("where a transcript names only its first branch, a switch in mid-session starts a new excerpt", async () => {
  const bench = createRepository();
  const session = createCodexSession(bench, { git: { branch: "main" } }).say("before");
  await new Promise((resolve) => setTimeout(resolve, 30));
  bench.git("switch", "-qc", "spike");
  await bench.end(session.say("after"));
  expect(bench.excerpts().map(({ branch, messages }) => `${branch} ${messages[0].text}`)).toEqual([
    "main before",
    "spike after",
  ]);
});

test("a branch that was entered and left between two hooks is found in the reflog", async () => {
  const bench = createRepository();
  const session = createGeminiSession(bench);
  const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000);
  fs.utimesSync(path.join(bench.root, ".git/HEAD"), minutesAgo(9), minutesAgo(9));
  bench.start(session);
  bench.git("tag", "v1");
  const places = [["main"], ["-b", "spike"], ["v1"], ["main"]];
  for (const [index, place] of places.entries()) {
    bench.env.GIT_COMMITTER_DATE = minutesAgo(8 - 2 * index).toISOString();
    if (index > 0) bench.git("checkout", "-q", ...place);
    session.add(geminiPrompt(`on ${place.at(-1)}`, { timestamp: minutesAgo(7 - 2 * index).toISOString() }));
  }
  fs.utimesSync(path.join(bench.root, ".git/HEAD"), minutesAgo(2), minutesAgo(2));
  await bench.end(session);
  expect(bench.excerpts().map(({ branch, messages }) => `${branch}: ${messages[0].text}`)).toEqual([
    "main: on main",
    "spike: on spike",
    "undefined: on v1",
    "main: on main",
  ]);
});

test("cwm flush takes a session that is still open, and its end repeats nothing", async () => {
  const world = await createWorld();
  useQuickClaude(world);
  const session = createSession(world, ["FACT: decided in the other terminal"]);
  await world.start(session.payload, { env: { CLAUDE_PID: String(process.pid) } });
  expect((await world.json(["flush"])).flushed).toMatchObject([{ outcome: "SAVED" }]);
  await world.end(session.say("FACT: decided some time later"));
  expect(world.logs().match(/\): decided .*/g)).toHaveLength(2);
});

test("the state's files stop growing, and nothing is captured twice after they are packed", async () => {
  const bench = createBench();
  const { stateDir } = bench.project();
  const countFiles = () => ["cursors", "seen"].flatMap((folder) => fs.readdirSync(path.join(stateDir, folder))).length;
  const addOld = (from, amount) => {
    for (let n = from; n < from + amount; n++) {
      moveCursor({ stateDir }, `s${n}`, { offset: n });
      writeFiles(stateDir, { [`seen/s${n}-x.json`]: `["${n}"]` });
    }
    packSeen({ stateDir });
  };
  const session = createSession(bench, ["old"]);
  await bench.end(session);
  addOld(0, 300);
  const files = countFiles();
  addOld(300, 1500);
  expect(countFiles()).toBeLessThanOrEqual(Math.min(2 * files, 128));
  expect(readCursor(bench.project(), "s30")).toEqual({ offset: 30 });

  const fork = createSession(bench);
  fs.copyFileSync(session.file, fork.file);
  await bench.end(fork.say("forked"));
  await bench.end(session.say("resumed"));
  expect(bench.queued().sort()).toEqual(["forked", "old", "resumed"]);
});

test("a session's record lasts until its client is gone, and its last turns are captured", async () => {
  const bench = createBench();
  const session = createSession(bench, ["first"]);
  await bench.end(session);
  const [record] = listSessions(bench.project());
  expect(record.status).toEqual({ kind: "open" });
  const gone = JSON.stringify({ ...record, pid: 2 ** 30 });
  writeFiles(bench.project().stateDir, { [`session-records/${session.id}.json`]: gone });
  session.say("last");
  await bench.work();
  expect(bench.queued()).toEqual(["first", "last"]);
  expect(listSessions(bench.project())).toEqual([]);
});

test("format 1's records of open, held and unreadable sessions, and its cursors, are taken in", async () => {
  const bench = createBench();
  const { stateDir } = bench.project();
  const [open, held, unknown] = ["open", "held", "unknown"].map((text) => createSession(bench, [text]));
  const old = ({ id, file }, more) =>
    JSON.stringify({ id, transcript: file, root: bench.root, at: Date.now(), ...more });
  writeFiles(stateDir, {
    [`sessions/${open.id}-7.json`]: old(open, { pid: 2 ** 30 }),
    [`uncaptured/${held.id}.json`]: old(held, { doubt: "A comma." }),
    [`uncaptured/${unknown.id}.json`]: old(unknown, { format: "lines of a new type" }),
    "sessions/emptied-1.json": "",
    "cursors/s.json": '{"offset":5}',
  });
  takeInSessions({ stateDir });
  takeInSessions({ stateDir });
  expect(bench.uncaptured()).toEqual([expect.stringContaining("a new type"), expect.stringContaining("A comma.")]);
  expect(readCursor({ stateDir }, "s")).toEqual({ offset: 5 });
  await bench.work();
  expect(bench.queued()).toEqual(["open"]);
});
