// npm run bench [-- hooks capture cost commands]. Prints a Markdown table, and exits with 1 if a goal is missed.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { measureCost } from "./cost.mjs";
import { createProject, createTranscript } from "./fixtures.mjs";
import { againstNode, report, time, withPeakMemory } from "./measure.mjs";

const repo = fileURLToPath(new URL("..", import.meta.url));
const realWiki = process.env.BENCH_WIKI ?? path.join(repo, "../shared/data/wikis/t3code-memory-compiler");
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
  const state = path.dirname(JSON.parse(cwm(root, ["status", "--json"]).stdout).flushLog);
  const busy = () =>
    ["jobs", "locks/worker"].some(
      (dir) => fs.existsSync(path.join(state, dir)) && fs.readdirSync(path.join(state, dir)).length > 0,
    );
  const settle = () => {
    while (busy()) pause(20);
    pause(40);
    // Each start is that of a new session.
    fs.rmSync(path.join(state, "sessions"), { recursive: true, force: true });
  };
  return { root, settle, articles };
}

function hookRunner({ root }, event, transcript) {
  const { command } = JSON.parse(fs.readFileSync(path.join(root, ".claude/settings.json"), "utf8")).hooks[event][0]
    .hooks[0];
  const input = JSON.stringify({ session_id: path.basename(transcript, ".jsonl"), transcript_path: transcript });
  return (given = env) =>
    time("/bin/sh", ["-c", command], { env: { ...given, CLAUDE_PROJECT_DIR: root, CLAUDE_PID: process.pid }, input });
}

function compareSizes(label, goal, rounds, projects, runnerFor) {
  const [small, large] = projects.map((project, index) => {
    const run = runnerFor(project);
    const { megabytes } = withPeakMemory(scratch, env, run);
    project.settle();
    return {
      megabytes,
      ...againstNode(index === 0 ? rounds : Math.ceil(rounds / 5), env, () => run(env), project.settle),
    };
  });
  const shown = ({ ms, megabytes }) => `${Math.round(ms)} ms, ${Math.round(megabytes)} MB`;
  report(`${label}, 1,000 articles`, `${small.ratio.toFixed(2)}× (${shown(small)})`, `≤ ${goal}×`, small.ratio <= goal);
  if (!large) return;
  const growth = [large.ms / small.ms, large.megabytes / small.megabytes];
  report(
    `${label}, 10,000 articles`,
    `${shown(large)}: ${growth.map((each) => `×${each.toFixed(1)}`).join(" and ")}`,
    "≤ ×10",
    growth.every((each) => each <= 10),
  );
}

execFileSync(process.execPath, [path.join(repo, "scripts/build.mjs"), path.join(scratch, "dist")]);
console.log(
  `Node ${process.version}, ${os.type()} ${os.arch()}, ${os.availableParallelism()} cores (${os.cpus()[0]?.model})\n`,
);
console.log("| Measure | Result | Goal |\n|---|---|---|");
const sizes = process.env.BENCH_SMALL ? [1000] : [1000, 10_000];
const projects = wanted("hooks") || wanted("commands") ? sizes.map((size) => setUp(`wiki-${size}`, size)) : [];
const empty = setUp("empty", 0);

if (wanted("hooks")) {
  const transcript = path.join(scratch, "hooks.jsonl");
  createTranscript(transcript, 100, scratch);
  for (const event of ["SessionStart", "SessionEnd", "PreCompact"]) {
    compareSizes(event, 1.5, 81, projects, (project) => hookRunner(project, event, transcript));
  }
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
  for (const [args, goal] of [
    [["search", "why does the retry queue stop in handleCase100"], 10],
    [["lint", "--structural-only"], 60],
    [["view"], 150],
  ]) {
    compareSizes(
      `\`${args[0]}\``,
      goal,
      11,
      projects,
      ({ root }) =>
        (given) =>
          cwm(root, args, given),
    );
  }
}
