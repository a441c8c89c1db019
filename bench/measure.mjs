import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { write } from "./fixtures.mjs";

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Where other work shares the machine, CPU time says more than the clock. */
const COUNTS_CPU = Boolean(process.env.BENCH_CPU);
const WITH_CPU_TIME = ["-c", 'TIMEFORMAT=" %3U %3S"; time "$@"', "bash"];

/** In milliseconds. */
export function time(command, args, options) {
  const start = performance.now();
  const call = COUNTS_CPU ? ["bash", ["--norc", ...WITH_CPU_TIME, command, ...args]] : [command, args];
  const { status, stdout, stderr } = spawnSync(...call, { encoding: "utf8", maxBuffer: 2 ** 30, ...options });
  const wall = performance.now() - start;
  if (status !== 0) throw new Error(`${args.join(" ")} failed: ${stderr}${stdout.slice(0, 500)}`);
  const [user, system] = stderr.trim().split(/\s/).slice(-2).map(Number);
  return { ms: COUNTS_CPU ? 1000 * (user + system) : wall, stdout };
}

/** The median time of a run, and the median of its ratio to the `node -e ''` just before it, which met the same load. */
export function againstNode(rounds, env, run, after = () => {}) {
  const pairs = Array.from({ length: rounds }, () => {
    const pair = [time(process.execPath, ["-e", ""], { env }).ms, run().ms];
    after();
    return pair;
  });
  return { ms: median(pairs.map(([, ms]) => ms)), ratio: median(pairs.map(([node, ms]) => ms / node)) };
}

/** Runs `run` with an environment that makes Node report its peak memory, and adds that in MB. */
export function withPeakMemory(scratch, env, run) {
  const [probe, report] = ["peak.cjs", "peak.txt"].map((name) => path.join(scratch, name));
  // Linux's maxRSS starts from the parent's size; VmHWM does not.
  const peak = `/VmHWM:\\s*(\\d+)/.exec(fs.existsSync("/proc/self/status") ? fs.readFileSync("/proc/self/status") : "")?.[1] ?? process.resourceUsage().maxRSS`;
  write(
    probe,
    `const fs = require("fs"); process.on("exit", () => fs.appendFileSync(${JSON.stringify(report)}, (${peak}) + "\\n"));`,
  );
  write(report, "");
  const result = run({ ...env, NODE_OPTIONS: `-r ${JSON.stringify(probe)}` });
  return { ...result, megabytes: Number.parseInt(fs.readFileSync(report, "utf8"), 10) / 1000 };
}

export function report(measure, result, goal, met) {
  console.log(`| ${measure} | ${result} | ${goal}${met === false ? " **missed**" : ""} |`);
  if (met === false) process.exitCode = 1;
}
