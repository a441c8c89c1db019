// Capture in this process: the hooks' records, the worker's capture half, and the queue that comes of them.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { recognise } from "../../src/agents/table.ts";
import { describeProblem } from "../../src/base/errors.ts";
import { captureDue } from "../../src/learn/capture/jobs.ts";
import { listQueue, readExcerpt } from "../../src/learn/capture/queue.ts";
import { recordBoundary, recordPrompt, recordStart } from "../../src/learn/capture/record.ts";
import { findUncaptured } from "../../src/learn/problems.ts";
import { findProject } from "../../src/open-project.ts";
import { tryLock } from "../../src/project/lock.ts";
import { findLocation } from "../../src/project/root.ts";
import { scratchDir, writeFiles } from "./world.ts";

/** The live dialogue of a transcript, without the assistant's replies. */
export function wordsIn(file) {
  const { messages } = recognise(file).reader.read(file, undefined, true);
  return messages
    .filter(({ rewound, role }) => !rewound && role !== "assistant")
    .map(({ role, text }) => `${role}: ${text}`);
}

export function createPlace() {
  const base = scratchDir();
  const [home, root] = ["home", "shop"].map((name) => path.join(base, name));
  writeFiles(home, { ".gitconfig": "[user]\nname = Dev One\nemail = one@example.com\n" });
  writeFiles(root, { "knowledge/index.md": "# Shop\n" });
  return { base, home, root, env: { HOME: home, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" } };
}

/** It holds the worker's lock, so that no hook starts one. */
export function createBench(place = createPlace()) {
  const { root, env } = place;
  onTestFinished(tryLock(findLocation(root, env), "worker"));
  const callOf = ({ id, file }, source = "") => ({ session: id, transcript: file, pid: process.pid, source });
  const bench = {
    ...place,
    project: () => findProject(root, env),
    write: (files) => writeFiles(root, files),
    git: (...args) => execFileSync("git", args, { cwd: root, env, encoding: "utf8", stdio: "pipe" }).trim(),
    start: (session, more = {}, source = "") =>
      recordStart(findLocation(root, env), callOf(session, source), { ...env, ...more }),
    prompt: (session, text) => recordPrompt(findLocation(root, env), callOf(session), text, env),
    leave: (session, more = {}) =>
      recordBoundary(findLocation(root, env), callOf(session), "session-end", { ...env, ...more }),
    work: () => captureDue(bench.project(), (_, step) => step()),
    end(session, more = {}) {
      bench.leave(session, more);
      return bench.work();
    },
    uncaptured: () => findUncaptured(bench.project()).map(describeProblem),
    excerpts: () => listQueue(bench.project()).map((key) => readExcerpt(bench.project(), key)),
    /** What is queued, less the assistant's replies. */
    queued: () =>
      bench
        .excerpts()
        .flatMap(({ messages }) => messages)
        .filter(({ role }) => role !== "assistant")
        .map(({ text }) => text),
    state(name) {
      const file = path.join(bench.project().stateDir, name);
      return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
    },
  };
  return bench;
}
