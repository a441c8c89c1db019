import fc from "fast-check";
import { expect, test } from "vitest";
import { claimsIn } from "../../src/code/claims.ts";

const claims = (text, path = "billing.md") => claimsIn({ path, file: path, text }, new Set(["retryCharge"])).length;
const CLAIM = "`retryCharge` stops after 3 tries.";

test.each([
  "`retryCharge` was removed in May.",
  "`retryCharge` and `retryRefund` have been replaced by the queue.",
  "The retry helper (`retryCharge`) was later removed.",
  "We removed `retryRefund` and\n`retryCharge`.",
  "Use `enqueue` instead of `retryCharge`.",
  "`enqueue` (formerly `retryCharge`) stops after 3 tries.",
  "`retryCharge` → `enqueue`",
  "`pay` was renamed to `queue` (`src/queue/`, `retryCharge` to `enqueue`).",
  "The helper was renamed from `retryCharge` to `enqueue`.",
  "`retryCharge` is now called `enqueue`.",
  "| Old name | New name |\n|---|---|\n| `retryCharge` | `enqueue` |",
  "`retryCharge` is banned by a lint rule.",
  "Вместо `retryCharge` теперь очередь.",
  "Функция `retryCharge` была удалена.",
])("%j tells of the past", (text) => {
  expect(claims(text)).toBe(0);
});

test.each([
  "`retryCharge` was added because banks time out.",
  "`retryCharge` runs before the row is removed.",
  "The loop was replaced by `retryCharge`.",
  "`charge` was renamed to `retryCharge`.",
  "The old loop is gone. `retryCharge` stops after 3 tries.",
  "`retryCharge` is in `pay.ts` (formerly in `old.ts`).",
  "| Old name | New name |\n|---|---|\n| `charge` | `retryCharge` |",
  "A charge is tried three times by `retryCharge`.",
  "`retryCharge` is used to pay again.",
  "The night job is only used to call `retryCharge`.",
  "`retryCharge` no longer throws.",
  "Pass `retryCharge` to `enqueue`.",
  "`pay` was renamed to `queue` (`charge` to `retryCharge`).",
  "Old invoices use `retryCharge`.",
  "The job replaces the card through `retryCharge`.",
  "`retryCharge` must not be called twice.",
])("%j tells of today", (text) => {
  expect(claims(text)).toBe(1);
});

test.each([
  ["plans/retries.md", CLAIM],
  ["2026-03-01-retries.md", CLAIM],
  ["CHANGELOG.md", CLAIM],
  ["adr/0007-retries.md", CLAIM],
  ["retries.md", `# ADR 7: Retries\n\n${CLAIM}`],
  ["retries.md", `---\nstatus: accepted\n---\n${CLAIM}`],
  ["retries.md", `# Retries\n\n**Date:** 4 March 2026\n\n${CLAIM}`],
  ["retries.md", `# Retries\n\n${CLAIM}\n\n## Non-goals\n\n## Open questions\n`],
  ["retries.md", `# Retries\n\n## Alternatives considered\n\n${CLAIM}`],
  ["retries.md", `This describes the code as of release 2.4.\n\n${CLAIM}`],
  ["retries.md", `# Retries\n\n## 1.2.0\n\n${CLAIM}`],
])("%s is a record of its own time: %j", (path, text) => {
  expect(claims(text, path)).toBe(0);
});

test.each([
  ["background-tasks.md", CLAIM],
  ["audit-log.md", CLAIM],
  ["design/retries.md", `# Retries\n\n${CLAIM}\n\n## Open questions\n`],
  ["retries.md", `---\ncreated: 2026-03-01\n---\n# Legacy gateway\n\n## Order history\n\n${CLAIM}`],
])("%s describes today: %j", (path, text) => {
  expect(claims(text, path)).toBe(1);
});

test("any words around a span are read without fault", () => {
  const piece = fc.constantFrom(
    "`retryCharge`",
    "`a`",
    "`",
    " and ",
    ", ",
    "old ",
    "was ",
    "|",
    "\n",
    "|---|\n",
    "# ",
    "(",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60 }), (pieces) => {
      const text = pieces.join("");
      expect(claims(text)).toBeLessThan(text.split("`retryCharge`").length + text.split("``").length);
    }),
  );
});
