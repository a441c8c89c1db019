// What the years cost: the same wiki with one year of logs and sessions, and with ten.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { createProject, write } from "./fixtures.mjs";
import { median, report, time, withPeakMemory } from "./measure.mjs";

const ARTICLES = 100;
const ENTRIES_A_DAY = 5;
const NEW_ENTRIES = 60;
const ROUNDS = 5;
const GOAL = 2;
const DAY_MS = 86_400_000;
/** Adds each note to one article. */
const MODEL = `const notes = [...require("fs").readFileSync(0, "utf8").matchAll(/<cwm-note n="(\\d+)"[^>]*>\\n(.*)/g)];
const edits = notes.map(([, n, text]) => ({ op: "add", path: "concepts/topic-" + n + ".md", heading: "Facts", text, notes: [+n] }));
console.log(JSON.stringify({ type: "result", structured_output: { edits } }));`;

const dateOf = (daysAgo) => new Date(Date.now() - daysAgo * DAY_MS).toISOString().slice(0, 10);
const idOf = (n) => (0x10000000 + n).toString(16);
const textOf = (n) =>
  `Lesson ${n} says that the charge is retried at most ${n % 7} times, because the bank counts each try.`;

function writeLog(root, date, numbers) {
  const entries = numbers.map(
    (n) =>
      `## 10:00 Lesson\n<a id="${idOf(n)}"></a><!-- cwm session=s${n} until=u -->\n\n- **Fact**: ${textOf(n)}\n\n<!-- cwm:end ${idOf(n)} -->\n`,
  );
  write(path.join(root, `daily/${date}-own.md`), `# ${date}\n\n${entries.join("\n")}`);
}

/** The state as a session a day leaves it, with a file for each record. */
function writeHistory(root, state, years) {
  for (let day = 1; day <= 365 * years; day++) {
    const date = dateOf(day);
    const numbers = Array.from({ length: ENTRIES_A_DAY }, (_, n) => day * ENTRIES_A_DAY + n);
    writeLog(root, date, numbers);
    write(path.join(state, `usage/${date}.log`), "1 1 0 0\n0 0 900 0.01\n");
    for (const n of numbers) {
      const notes = [{ kind: "fact", status: "confirmed", byUser: false, text: textOf(n) }];
      write(
        path.join(state, `entries/${idOf(n)}.json`),
        JSON.stringify({ id: idOf(n), date, time: "10:00", title: "Lesson", meta: {}, notes }),
      );
      write(
        path.join(state, `cursors/s${n}.json`),
        JSON.stringify({ transcript: `/gone/s${n}.jsonl`, offset: 9000, messages: 4 }),
      );
      write(path.join(state, `seen/s${n}-0.json`), JSON.stringify([0, 1, 2, 3].map((m) => `${idOf(n)}00000${m}`)));
    }
  }
}

function measureYears(scratch, baseEnv, years) {
  const root = path.join(scratch, `years-${years}`);
  const model = path.join(scratch, "growth-claude");
  fs.writeFileSync(model, `#!${process.execPath}\n${MODEL}`, { mode: 0o755 });
  const env = { ...baseEnv, CWM_CLAUDE_BIN: model, CWM_AUTO_COMPILE: "0" };
  const cwm = (args, given = env) =>
    time(process.execPath, [path.join(scratch, "dist/cwm.cjs"), ...args], { cwd: root, env: given });
  fs.mkdirSync(root);
  createProject(root, ARTICLES, env);
  cwm(["init"]);
  const state = path.dirname(JSON.parse(cwm(["status", "--json"]).stdout).flushLog);
  writeHistory(root, state, years);
  cwm(["compile", "--mark-done"]);
  execFileSync("git", ["add", "-A"], { cwd: root, env });
  const idle = (given) => cwm(["worker", root], given);
  // The first run packs the state, and the second finds every cache in place.
  idle();
  idle();
  const files = fs.readdirSync(state, { recursive: true, withFileTypes: true }).filter((item) => item.isFile()).length;
  const idleMs = median(Array.from({ length: ROUNDS }, () => idle().ms));
  const { megabytes } = withPeakMemory(scratch, env, idle);
  const compiles = [1, 2, 3].map((round) => {
    writeLog(
      root,
      dateOf(-round),
      Array.from({ length: NEW_ENTRIES }, (_, n) => 1e6 * round + n),
    );
    return cwm(["compile"]).ms;
  });
  return { idleMs, megabytes, compileMs: median(compiles), files };
}

export function measureGrowth(scratch, env) {
  const [one, ten] = [1, 10].map((years) => measureYears(scratch, env, years));
  const rows = [
    ["An idle worker, time", "idleMs", " ms"],
    ["An idle worker, memory", "megabytes", " MB"],
    [`Compiling ${NEW_ENTRIES} entries`, "compileMs", " ms"],
    ["Files in the state", "files", ""],
  ];
  for (const [label, field, unit] of rows) {
    const ratio = ten[field] / one[field];
    const result = `${Math.round(ten[field])}${unit} against ${Math.round(one[field])}${unit}: ×${ratio.toFixed(2)}`;
    report(`${label}, ten years against one`, result, `≤ ×${GOAL}`, ratio <= GOAL);
  }
}
