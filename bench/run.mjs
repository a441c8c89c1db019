// npm run bench [-- hooks recall capture cost commands growth]. Prints a Markdown table, and exits with 1 if a goal is missed.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { measureCost } from "./cost.mjs";
import { createProject, createTranscript } from "./fixtures.mjs";
import { measureGrowth } from "./growth.mjs";
import { againstNode, report, time, withPeakMemory } from "./measure.mjs";
import { measureRecall } from "./recall.mjs";

/** At most `ratio` times a bare Node start, with up to so many articles. */
const START = { ratio: 2, articles: 1000 };
const TOOL = { ratio: 1.7, articles: 10_000 };
const ROUNDS = 21;

const repo = fileURLToPath(new URL("..", import.meta.url));
const data = process.env.BENCH_DATA ?? path.join(repo, "../shared/data");
const realWiki = process.env.BENCH_WIKI ?? path.join(data, "wikis/t3code-memory-compiler");
const wanted = (part) => process.argv.length === 2 || process.argv.includes(part);
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "cwm-bench-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

// No model is ever called: the program is Node itself, and the daily cap is 0.
const env = { PATH: process.env.PATH, HOME: scratch, CWM_CLAUDE_BIN: process.execPath, CWM_MAX_CALLS_PER_DAY: "0" };
const engine = path.join(scratch, ".claude/memory-scripts");
const cwm = (cwd, args, more) => time(path.join(engine, "cwm"), args, { cwd, env: { ...env, ...more } });
const pause = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

function setUp(name, articles) {
  const root = path.join(scratch, name);
  fs.mkdirSync(root);
  if (articles > 0) createProject(root, articles, env);
  time(process.execPath, [path.join(scratch, "dist/cwm.cjs"), "init"], { cwd: root, env });
  cwm(root, ["compile", "--mark-done"]);
  cwm(root, ["note", "A recent note that has not been compiled."]);
  cwm(root, ["note", "A rule.", "--never", "run git push -f, git reset --hard", "--before", "edit schema/, *.lock"]);
  const state = path.dirname(JSON.parse(cwm(root, ["status", "--json"]).stdout).flushLog);
  const busy = () =>
    ["jobs", "locks/worker"].some(
      (dir) => fs.existsSync(path.join(state, dir)) && fs.readdirSync(path.join(state, dir)).length > 0,
    );
  const settle = () => {
    while (busy()) pause(20);
    pause(40);
    // Each start is that of a new session.
    for (const dir of ["sessions", "given"]) fs.rmSync(path.join(state, dir), { recursive: true, force: true });
  };
  // As after any session, the worker has looked for stale lines and built the lookup.
  pause(40);
  cwm(root, ["worker", root, state]);
  return { root, state, settle, articles };
}

/** Runs one of an event's hooks through its installed command. `part` counts from 1. */
function hookRunner({ root }, event, transcript, { part = 1, ...payload } = {}) {
  const { hooks } = JSON.parse(fs.readFileSync(path.join(root, ".claude/settings.local.json"), "utf8"));
  const { command } = hooks[event][0].hooks[part - 1];
  const session = { session_id: path.basename(transcript, ".jsonl"), transcript_path: transcript, cwd: root };
  const input = JSON.stringify({ hook_event_name: event, ...session, ...payload });
  return (given = env) =>
    time("/bin/sh", ["-c", command], { env: { ...given, CLAUDE_PROJECT_DIR: root, CLAUDE_PID: process.pid }, input });
}

/** Each hook with its goal, its event, its payload and a piece of its answer. The generated wiki has lines for each. */
function listHooks({ root }) {
  const page = fs.readFileSync(path.join(root, "knowledge/concepts/topic-5.md"), "utf8");
  const [, name, file] = /`(\w+)` in `(\S+)`/.exec(page);
  const bash = (command, more) => ({ tool_name: "Bash", tool_input: { command }, ...more });
  const error = `Exit code 1\n FAIL src/cart.test.ts > charge\nError: ${name} refused the request\n    at run (${file}:3:9)\n Tests 1 failed`;
  const read = { tool_name: "Read", tool_input: { file_path: path.join(root, file) } };
  return {
    "Start, first part": [START, "SessionStart", { source: "startup" }, "Standing rules"],
    "Start, a further part": [START, "SessionStart", { source: "startup", part: 2 }, "Part 2"],
    "A subagent's start": [START, "SubagentStart", { agent_id: "a1" }, "Standing rules"],
    "Push at a prompt": [START, "UserPromptSubmit", { prompt: `why does the retry queue stop in ${name}?` }, name],
    "Push at a file": [TOOL, "PostToolUse", read, name],
    "Push at an error": [TOOL, "PostToolUseFailure", bash("npm test", { error }), name],
    "A command that needs no push": [TOOL, "PostToolUse", bash("npm test", { tool_response: { stdout: "9 passed" } })],
    "Guard, a call that passes": [TOOL, "PreToolUse", bash("cd src && npm test 2>&1 | tail -5")],
    "Guard, a call that it stops": [TOOL, "PreToolUse", bash("git push --force origin release-1"), "deny"],
    "Session end": [TOOL, "SessionEnd"],
    "Before a compaction": [TOOL, "PreCompact"],
  };
}

function measureHook(label, transcript) {
  const results = projects.map((project) => {
    const [goal, event, payload, answer = ""] = listHooks(project)[label];
    const run = hookRunner(project, event, transcript, payload);
    // The first run fills the caches, and shows that the hook does its work.
    if (!run().stdout.includes(answer)) throw new Error(`${label}: the answer lacks "${answer}".`);
    project.settle();
    const { ratio } = againstNode(ROUNDS, env, run, project.settle);
    return { goal, ratio, isMet: project.articles > goal.articles || ratio <= goal.ratio };
  });
  const [{ goal }] = results;
  report(
    `${label}, with ${sizes.join(" / ")} articles`,
    results.map(({ ratio }) => `${ratio.toFixed(2)}×`).join(" / "),
    `≤ ${goal.ratio}× up to ${goal.articles}`,
    results.every(({ isMet }) => isMet),
  );
}

/** What the first hook pays where the worker has not been there before it. */
function measureLookup(project, run) {
  fs.appendFileSync(path.join(project.root, "knowledge/concepts/topic-7.md"), "\nEdited by hand.\n");
  pause(40);
  const edited = run().ms;
  const caches = path.join(project.state, "cache");
  for (const dir of fs.readdirSync(caches)) fs.rmSync(path.join(caches, dir, "lookup"), { force: true });
  const result = `${Math.round(edited)} ms after an edit by hand, ${Math.round(run().ms)} ms with no lookup`;
  report("The first hook, 1,000 articles", result, "reported");
}

function measureCommand(args, goal) {
  for (const { root, articles } of projects.filter((project) => project.articles >= 1000)) {
    const { megabytes } = withPeakMemory(scratch, env, (given) => cwm(root, args, given));
    const hasGoal = articles === 1000;
    const { ms, ratio } = againstNode(hasGoal ? 5 : 1, env, () => cwm(root, args));
    const result = `${Math.round(ratio)}× (${(ms / 1000).toFixed(1)} s, ${Math.round(megabytes)} MB)`;
    report(
      `\`${args[0]}\`, ${articles} articles`,
      result,
      hasGoal ? `≤ ${goal}×` : "reported",
      !hasGoal || ratio <= goal,
    );
  }
}

execFileSync(process.execPath, [path.join(repo, "scripts/build.mjs"), path.join(scratch, "dist")]);
console.log(
  `Node ${process.version}, ${os.type()} ${os.arch()}, ${os.availableParallelism()} cores (${os.cpus()[0]?.model})\n`,
);
console.log("| Measure | Result | Goal |\n|---|---|---|");
const sizes = process.env.BENCH_SMALL ? [100, 1000] : [100, 1000, 10_000];
const projects = wanted("hooks") || wanted("commands") ? sizes.map((size) => setUp(`wiki-${size}`, size)) : [];
const empty = setUp("empty", 0);

if (wanted("hooks")) {
  const transcript = path.join(scratch, "hooks.jsonl");
  createTranscript(transcript, 100, scratch);
  for (const label of Object.keys(listHooks(projects[0]))) measureHook(label, transcript);
  const [, event, payload] = listHooks(projects[1])["Push at a prompt"];
  measureLookup(projects[1], hookRunner(projects[1], event, transcript, payload));
}

if (wanted("recall")) {
  if (fs.existsSync(path.join(data, "recall"))) await measureRecall(data, scratch, env);
  else report("Pushes", "not measured: set BENCH_DATA to a folder with recall/ and wikis/", "");
}

if (wanted("capture")) {
  const transcript = path.join(scratch, "capture.jsonl");
  createTranscript(transcript, 600, empty.root);
  const { ms, megabytes } = withPeakMemory(scratch, env, (given) => {
    const start = performance.now();
    hookRunner(empty, "SessionEnd", transcript)(given);
    fs.writeFileSync(path.join(scratch, "peak.txt"), "");
    empty.settle();
    while (fs.statSync(path.join(scratch, "peak.txt")).size === 0) pause(20);
    return { ms: performance.now() - start };
  });
  const { queued } = JSON.parse(cwm(empty.root, ["status", "--json"]).stdout);
  const speed = 600 / (ms / 1000);
  report(
    `Capture of a 600 MB transcript (${queued} excerpts)`,
    `${Math.round(speed)} MB/s, ${Math.round(megabytes)} MB`,
    "≥ 100 MB/s, ≤ 200 MB",
    speed >= 100 && megabytes <= 200,
  );
}

if (wanted("cost")) {
  if (fs.existsSync(realWiki)) measureCost(realWiki, scratch, cwm);
  else
    report("Characters to compile one note", "not measured: set BENCH_WIKI to a folder with knowledge/ and daily/", "");
}

if (wanted("commands")) {
  measureCommand(["search", "why does the retry queue stop in handleCase100"], 10);
  measureCommand(["lint", "--structural-only"], 60);
  measureCommand(["view"], 150);
}

if (wanted("growth")) measureGrowth(scratch, env);
