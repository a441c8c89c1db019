// Which line of an output is the symptom, which command is the fix, and which failures are repeats.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readOutput } from "../../../src/learn/failures/causes.ts";
import { countFailures, findFailures, isRepeat } from "../../../src/learn/failures/episodes.ts";
import { showsSymptom } from "../../../src/text/symptoms.ts";

const MISSING = "error: Missing DB_URL or DB_HOST";
const OUTPUTS = [
  [
    `(pass) reports an error: bad input\n${MISSING}\n 1 fail\nerror: script "test" exited with code 1`,
    "Missing DB_URL or DB_HOST",
  ],
  [`\x1b[36m@shop/web:test: \x1b[0m${MISSING}`, "Missing DB_URL or DB_HOST"],
  [`verify\tTest\t2026-02-17T01:20:52.8979318Z ${MISSING}`, "Missing DB_URL or DB_HOST"],
  ["error: Cannot find module '@shop/core' from '/home/a/shop/src/a.ts'", "Cannot find module '@shop/core'"],
  ["Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'DATABASE_URL'", "KeyError: 'DATABASE_URL'"],
  ["(eval):1: command not found: protoc", "command not found: protoc"],
  ["fatal: Unable to create '/home/a/shop/.git/index.lock': File exists.", "index.lock': File exists"],
  ["Ошибка: не найден файл настроек", "Ошибка: не найден файл настроек"],
  [
    "stderr | a.test.ts > retries\nError: the queue is full\n\nError: connect ECONNREFUSED db",
    "connect ECONNREFUSED db",
  ],
];

describe("a symptom", () => {
  const symptomsIn = (output) => readOutput(output, false).causes.map(({ symptom }) => symptom);

  test.each(OUTPUTS)("of %j is %j, whatever the exit code and the line ends", (output, symptom) => {
    expect(symptomsIn(output)).toEqual([symptom]);
    expect(symptomsIn(output.replaceAll("\n", "\r\n\r\n"))).toContain(symptom);
    expect(readOutput(output, false).verdict).toBe("failed");
  });

  test.each([
    "✓ throws an error when the card is missing\n3 passed",
    'error: script "test" exited with code 1',
    "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  @shop/web@1.0.0 test: `vitest run`",
    "npm warn deprecated left-pad: missing maintainer",
    "error: expect(received).toBe(expected)",
    "<private>\nerror: Missing the salary of Kim\n</private>",
  ])("is not in %j", (output) => expect(symptomsIn(output)).toEqual([]));

  test("is always real output, so that its line is pushed the next time", () => {
    const words = [
      "error:",
      "Missing",
      "DB_URL",
      "/home/a/b.ts",
      "(12ms)",
      "3fa4b5c6d",
      "not found",
      "'x'",
      "\n",
      "ёж",
    ];
    const outputs = fc.array(fc.oneof(fc.constantFrom(...words), fc.stringMatching(/^[a-z]{3,8}$/)), {
      size: "medium",
    });
    fc.assert(
      fc.property(outputs, (parts) => {
        for (const { line, symptom } of readOutput(parts.join(" "), true).causes) expect(line).toContain(symptom);
      }),
    );
    for (const [output, symptom] of OUTPUTS) expect(showsSymptom(output, symptom), symptom).toBe(true);
  });
});

let serial = 0;
const call = (fields) => ({
  id: `c${serial}`,
  at: serial++,
  cwd: "/shop",
  command: "",
  output: "",
  edited: [],
  outcome: "ok",
  ...fields,
});
const fails = (command, output = MISSING) => call({ command, output, outcome: "failed" });
const works = (command, output = "") => call({ command, output });
const passes = (command) => works(command, "4 pass\n0 fail");
const edit = (file) => call({ edited: [file] });

describe("a fix", () => {
  const fixAfter = (...calls) => findFailures([{ ...fails("npm test"), at: -1 }, ...calls]).episodes[0].steps.at(-1);

  test("is what was run before the same thing worked, and not a look around", () => {
    expect(fixAfter(works("docker compose up -d"), works("ls"), works("git status"), passes("npm test | tail"))).toBe(
      "docker compose up -d",
    );
  });

  test("may be the same thing, run in another way", () => {
    expect(fixAfter(passes("doppler run -- npm test"))).toBe("doppler run -- npm test");
    expect(fixAfter(passes("DB_URL=x npm test"))).toBe("DB_URL=x npm test");
  });

  test.each([
    ["nothing was tried again", () => [works("npm install")]],
    ["it still fails", () => [works("npm install"), fails("npm test")]],
    ["a pipe hides that it still fails", () => [works("npm install"), works("npm test | tail", MISSING)]],
    ["a plain retry worked", () => [passes("npm test")]],
    ["the test was left out", () => [passes("npm test -- --exclude db")]],
    ["an edit mended it", () => [works("node gen.js codegen --check"), edit("src/db.ts"), passes("npm test")]],
  ])("is none where %s", (_, calls) => expect(fixAfter(...calls())).toBeUndefined());
});

describe("a repeat", () => {
  const repeatsOf = (...sessions) =>
    countFailures(sessions.map(findFailures))
      .filter(isRepeat)
      .map((episodes) => `${episodes.length} ${episodes[0].symptom}`);
  const twice = (session) => repeatsOf(session(), session());

  test("takes two sessions, and is one row though it prints many lines", () => {
    const session = () => [fails("npm test", `${MISSING}\nerror: could not start the pool\n(fail) orders > list`)];
    expect(repeatsOf([...session(), ...session()])).toEqual([]);
    expect(twice(session)).toEqual(["2 Missing DB_URL or DB_HOST"]);
  });

  test("may be a suite in which another test fails each time", () => {
    const flaky = (name) => [fails("npm test", `(fail) live checkout > ${name} [812ms]`)];
    expect(repeatsOf(flaky("pays"), flaky("refunds"))).toEqual(["2 (fail) live checkout"]);
  });

  test("is not an error that the agent's edit caused and another mended", () => {
    const output = "src/a.ts(5,8): error TS2322: Type 'string' is not assignable to type 'number'.";
    expect(twice(() => [edit("src/b.ts"), fails("tsc", output), edit("src/b.ts"), works("tsc")])).toEqual([]);
  });

  test("is not what passing tests log too", () => {
    const log = "error: the queue is at capacity";
    expect(twice(() => [fails("npm test", `${log}\n1 fail`), works("npm test", `${log}\n4 pass\n0 fail`)])).toEqual([]);
  });

  test.each(["cat server.log", "git diff", "curl localhost/health", "grep -r error .", "node -r dotenv a.js .env"])(
    "is not in the data that %s prints",
    (command) => expect(twice(() => [works(command, MISSING)])).toEqual([]),
  );

  test.each([
    "python3 -c 'print(open(\"a\").read())'",
    "zcat a.gz",
    "ssh box cat a",
    "aws logs tail a",
    "psql -f a.sql",
  ])("is in what %s prints only where that fails", (command) => {
    expect(twice(() => [works(command, MISSING)])).toEqual([]);
    expect(twice(() => [fails(command, MISSING)])).toHaveLength(1);
  });

  test("is not a fork's copy of a call, but may have a call's id again", () => {
    const first = fails("npm test");
    expect(repeatsOf([first], [first])).toEqual([]);
    expect(repeatsOf([first], [{ ...first, at: first.at + 60_000 }])).toHaveLength(1);
  });
});
