// The clock was a year ahead once. Nothing that it dated holds anything up afterwards.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ageOf, believedDate, DAY_MS, daysSince, localDate, MINUTE_MS } from "../../src/base/time.ts";
import { findRelated } from "../../src/learn/flush/related.ts";
import { afterAttempt, isExcerptReady, isOver } from "../../src/model/retry.ts";
import { isLocked } from "../../src/project/lock.ts";
import { entriesOf } from "../../src/wiki/log.ts";
import { createBench } from "../support/capture.ts";
import { ARTICLE, inTurn, replace, withNote } from "../support/plans.ts";
import { writeFiles } from "../support/world.ts";

const NOW = Date.now();
const AHEAD = NOW + 365 * DAY_MS;
const [TODAY, TOMORROW, NEXT_YEAR] = [NOW, NOW + DAY_MS, AHEAD].map((at) => localDate(new Date(at)));
const LINE = `- \`retryCharge\` stops after 3 tries. ([${NEXT_YEAR}](../../daily/${NEXT_YEAR}.md#0000000a))`;
const PAGE = { [ARTICLE]: `# Facts\n\nIntro.\n\n## Known\n${LINE}\n` };

test("a time in the future is long ago, but another machine's drift or time zone is believed", () => {
  expect(ageOf(AHEAD, NOW)).toBe(Infinity);
  expect(ageOf(NOW + MINUTE_MS, NOW)).toBe(-MINUTE_MS);
  expect(daysSince(NEXT_YEAR, new Date(NOW))).toBe(Infinity);
  expect(believedDate(NEXT_YEAR)).toBe("");
  expect(believedDate(TOMORROW)).toBe(TOMORROW);
});

test.each([
  ["now", NOW, false],
  ["a year ahead", AHEAD, true],
])("a pause and a delay that began %s", (_, at, areOver) => {
  const fresh = { excerpts: {}, entries: {} };
  const paused = afterAttempt(fresh, { of: "call", failure: { kind: "outage", cause: "Down." } }, at);
  expect(isOver(paused.pause, NOW)).toBe(areOver);
  const attempt = { of: "excerpt", key: "k", failure: { kind: "bad", cause: "Bad." }, badReplies: 1 };
  expect(isExcerptReady(afterAttempt(fresh, attempt, at), "k", NOW)).toBe(areOver);
});

test("a lock that another machine last touched in the future is free", () => {
  const project = createBench().project();
  const owner = "locks/write/1-x-elsewhere";
  writeFiles(project.stateDir, { [owner]: "" });
  expect(isLocked(project, "write")).toBe(true);
  fs.utimesSync(path.join(project.stateDir, owner), new Date(AHEAD), new Date(AHEAD));
  expect(isLocked(project, "write")).toBe(false);
});

test("an entry from the future is not the newest", () => {
  const logOf = (date) => ({ file: `/daily/${date}.md`, path: `${date}.md`, text: `## 10:00 Of ${date}\nA fact.\n` });
  expect(entriesOf([TODAY, NEXT_YEAR].map(logOf)).map(({ date }) => date)).toEqual([NEXT_YEAR, TODAY]);
});

test("flush is shown a line from the future, so that a session can correct it", () => {
  const bench = createBench();
  bench.write(PAGE);
  expect(
    findRelated(bench.project(), [{ role: "user", text: "`retryCharge` stops after 4 tries." }], TODAY).text,
  ).toContain("3 tries");
});

test("compile corrects a line from the future", async () => {
  const { world } = await withNote(PAGE, "`retryCharge` stops after 4 tries.");
  world.api.script.compile = inTurn({ edits: [replace("3 tries", "4 tries")] });
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toContain("stops after 4 tries");
});
