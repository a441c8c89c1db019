// Lines that compile wrote: dated from their entries, and reported where the default branch never had their names.
import { describe, expect, test } from "vitest";
import { findStale } from "../../src/code/stale.ts";
import { readArticles } from "../../src/project/pages.ts";
import { cite } from "../support/wiki.ts";
import { createWorld } from "../support/world.ts";

const RETRY = "src/billing/retry.ts";
const CODE = "export function retryCharge() {}\n";
const at = (day) => ({ env: { GIT_AUTHOR_DATE: `${day}T12:00:00Z`, GIT_COMMITTER_DATE: `${day}T12:00:00Z` } });

function shop(files = {}) {
  return createWorld({
    init: false,
    files: { [RETRY]: CODE, "src/pay.ts": "pay();\n", ...files },
    ...at("2026-01-01"),
  });
}
function change(world, day, files) {
  world.write(files);
  return world.commit("Work", at(day));
}
/** The reasons for which the lines are stale, once they are in the wiki. */
function reasons(world, lines, page = "concepts/billing.md") {
  world.write({ [`knowledge/${page}`]: `# Billing\n\n${lines.join("\n")}\n` });
  const project = world.project();
  return findStale(project, readArticles(project).pages).stale.map(({ reason }) => reason);
}
const learnt = (day, text = "`retryCharge` stops after 3 tries.") => `- ${text} ${cite("aaaaaaaa", day)}`;
const REMOVED = ["`retryCharge` was removed"];

describe("a line dates from its entry", () => {
  test("so it is stale though it reached the wiki after the removal, and not if it was learnt after it", async () => {
    const world = await shop();
    change(world, "2026-03-01", { [RETRY]: "" });
    expect(reasons(world, [learnt("2026-02-01")])).toEqual(REMOVED);
    world.commit("Import", at("2026-04-01"));
    expect(reasons(world, [learnt("2026-02-01")])).toEqual(REMOVED);
    expect(reasons(world, [learnt("2026-03-10")])).toEqual([]);
  });

  test("though the work that it tells of was committed only later", async () => {
    const world = await shop({ [RETRY]: "" });
    change(world, "2026-02-05", { [RETRY]: CODE });
    change(world, "2026-03-01", { [RETRY]: "" });
    expect(reasons(world, [learnt("2026-02-01")])).toEqual(REMOVED);
  });

  test("and a removal dates from its merge", async () => {
    const world = await shop();
    world.git(["checkout", "-qb", "tidy"]);
    change(world, "2026-01-10", { [RETRY]: "" });
    world.git(["checkout", "-q", "main"]);
    world.git(["merge", "-q", "--no-ff", "--no-edit", "tidy"], at("2026-03-01"));
    expect(reasons(world, [learnt("2026-02-01")])).toEqual(REMOVED);
  });

  test("but a symptom, a label and a line that names the removing commit claim nothing", async () => {
    const world = await shop();
    const commit = change(world, "2026-03-01", { [RETRY]: "" });
    const texts = [
      "Banks time out. Symptom: `retryCharge`.",
      "Charges stop. (doubted: see `retryCharge`)",
      `\`retryCharge\` locks cards. From: commit ${commit.slice(0, 7)}.`,
    ];
    expect(
      reasons(
        world,
        texts.map((text) => learnt("2026-03-01", text)),
      ),
    ).toEqual([]);
  });

  test("in a table too, and in a folder that is named like a record", async () => {
    const world = await shop();
    change(world, "2026-03-01", { [RETRY]: "" });
    const table = ["| Name | Tries |", "|---|---|", "| `retryCharge` | 3 |", "", cite("aaaaaaaa", "2026-02-01")];
    expect(reasons(world, table, "decisions/billing.md")).toEqual(REMOVED);
  });
});

describe("what the default branch never had", () => {
  const never = (name) => [`\`${name}\` was never on main`];

  test("is reported where a compiled line means our own code", async () => {
    const world = await shop();
    const reasonsOf = (text) => reasons(world, [learnt("2026-02-01", text)]);
    expect(reasonsOf("`chargeTwice` is safe.")).toEqual(never("chargeTwice"));
    expect(reasonsOf("Refunds go through `refundAll()`.")).toEqual(never("refundAll"));
    expect(reasonsOf(`The limit is \`MAX_REFUND\` in \`${RETRY}\`.`)).toEqual(never("MAX_REFUND"));
    expect(reasonsOf("Refunds live in `src/refunds/all.ts`.")).toEqual(never("src/refunds/all.ts"));
  });

  test("is not reported for a plan, unmerged work, a library, an example, or a file that git ignores", async () => {
    const world = await shop({ ".gitignore": "*.local.json\n", "test/pay.test.ts": "fakeClock();\n" });
    const texts = [
      "`chargeTwice` is safe. (planned)",
      "`chargeTwice` is safe. (unmerged: spike)",
      "Do not call `chargeTwice()`.",
      "Stripe's `paymentIntents.confirmLater()` is slow.",
      "`GIT_DIR` breaks the hooks.",
      "Put a provider in `src/billing/my-provider.ts`.",
      "Keys are in `src/keys.local.json` and `~/.stripe/config.toml`.",
      "`fakeClock()` is for tests.",
    ];
    expect(
      reasons(
        world,
        texts.map((text) => learnt("2026-02-01", text)),
      ),
    ).toEqual([]);
  });

  test("is reported in a person's line if another branch has it, until that is checked out or merged", async () => {
    const world = await shop();
    const line = ["- Refunds use `refundAll`, as React uses `useEffect`."];
    world.git(["checkout", "-qb", "spike"]);
    change(world, "2026-02-01", { "src/refund.ts": "export const refundAll = 1;\n" });
    expect(reasons(world, line)).toEqual([]);
    world.git(["checkout", "-q", "main"]);
    expect(reasons(world, line)).toEqual(never("refundAll"));
    world.git(["branch", "behind"]);
    world.git(["merge", "-q", "spike"]);
    world.git(["checkout", "-q", "behind"]);
    expect(reasons(world, line)).toEqual([]);
  });
});
