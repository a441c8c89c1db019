// The retry policy, as a function of what was tried.
import { expect, test } from "vitest";
import { afterAttempt, isEntryParked, isExcerptParked, isExcerptReady, mustGoAlone } from "../../src/model/retry.ts";

const FRESH = { excerpts: {}, entries: {} };
const [BAD, OUTAGE] = ["bad", "outage"].map((kind) => ({ kind, cause: kind }));
const after = (...attempts) => attempts.reduce((state, attempt) => afterAttempt(state, attempt, 0), FRESH);
const entry = (id) => ({ id, wording: "new", hash: "old" });

test("an outage pauses all calls for a minute, doubling to an hour, until one works", () => {
  const minutes = [1, 2, 3, 7, 20].map(
    (n) => after(...Array(n).fill({ of: "call", failure: OUTAGE })).pause.until / 60_000,
  );
  expect(minutes).toEqual([1, 2, 4, 60, 60]);
  expect(after({ of: "call", failure: OUTAGE }, { of: "call" }).pause).toBeUndefined();
});

test("five bad replies park an excerpt, and no number of outages does", () => {
  const tried = (failure, badReplies, times) =>
    after(...Array(times).fill({ of: "excerpt", key: "k", failure, badReplies }));
  expect(isExcerptParked(tried(BAD, 1, 4), "k")).toBe(false);
  expect(isExcerptParked(tried(BAD, 1, 5), "k")).toBe(true);
  expect(isExcerptReady(tried(OUTAGE, 0, 50), "k", 0)).toBe(true);
});

test("a batch that fails is split, and an entry that fails alone is parked", () => {
  const [a, b] = [entry("a"), entry("b")];
  const failed = (...entries) => ({ of: "batch", root: "/", entries, failure: BAD, badReplies: 3 });
  expect(mustGoAlone(after(failed(a, b)), b)).toBe(true);
  expect([a, b].map((each) => isEntryParked(after(failed(a, b), failed(a)), each))).toEqual([true, false]);
});

test("an entry that format 1 parked stays parked while it waits", () => {
  const state = { ...FRESH, entries: { "a-old": { cause: "bad", failures: 6, root: "/" } } };
  expect(isEntryParked(afterAttempt(state, { of: "backlog", root: "/", entries: [entry("a")] }, 0), entry("a"))).toBe(
    true,
  );
  expect(afterAttempt(state, { of: "backlog", root: "/", entries: [] }, 0).entries).toEqual({});
});
