// Importing git's history and documents, on real git. The model is scripted.
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withoutBoilerplate, worthOf } from "../../src/commands/import/commits.ts";
import { findImportable } from "../../src/commands/import/documents.ts";
import { times, useProgram, useQuickClaude } from "../support/quick.ts";
import { createWorld } from "../support/world.ts";

const DRAFT = "knowledge/_pending/concepts/left.md";
const ADR = "docs/adr/0007-queue.md";
const TOKEN = `ghp_${"a1B2c3D4e5".repeat(3)}f6G7h8`;
const commit = (world, message) => world.git(["commit", "-q", "--allow-empty", "-m", message]);

async function createHistory(...messages) {
  const world = await createWorld({ files: { [ADR]: "\uFEFF# Queue\r\n\r\nFACT: Retries go through the queue.\r\n" } });
  useQuickClaude(world);
  for (const message of messages) commit(world, message);
  return world;
}

test.each([
  ['Revert "Cache the rates"', true],
  ["fix: send UTC\n\nThe bank's API rejects local times.", true],
  ["Pin Node 18, because 20 breaks the signer", true],
  ["Исправить повтор, иначе банк блокирует карту", true],
  ["feat: queue refunds\n\nWe chose a queue rather than cron, because the bank limits us.", true],
  ["fix: send UTC", false],
  ["fix: send UTC\n\nFixes #12\nSigned-off-by: A Long Name <a.long.name@example.com>", false],
  ["fix typo in the guide, because it was wrong", false],
  ["feat: add refunds\n\nRefunds can now be made from the order page.", false],
])("the message %j is a candidate: %s", (message, wanted) => {
  expect(worthOf(withoutBoilerplate(message)) > 0).toBe(wanted);
});

test("trailers never change what a message is worth", () => {
  const line = fc.constantFrom(
    "fix the race",
    "Revert x",
    "because it hangs",
    "",
    "- a list",
    "A sentence of some length goes here.",
  );
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const message = ["fix", ...lines].join("\n");
      expect(withoutBoilerplate(`${message}\n\nCo-authored-by: A <a@example.com>\n`)).toBe(withoutBoilerplate(message));
    }),
    { seed: 1 },
  );
});

test("history ends as drafts that cite the commit, redacted and not as the user's words; a second run, or clone, does nothing", async () => {
  const world = await createHistory(
    "Add refunds",
    "fix: retry once\n\nThis one explains itself at length, and gives no note.",
    `fix: send UTC\n\nFACT: The bank rejects local times from ${TOKEN} too.`,
  );
  const id = world.git(["rev-parse", "HEAD"]).slice(0, 10);
  expect(findImportable(world.project())).toEqual({ commits: 2, documents: [ADR] });
  expect(await world.json(["import", "--git", "--dry-run"])).toMatchObject({ calls: 1, maxCalls: 10 });
  expect(await world.json(["import", "--git"])).toMatchObject({ entries: 1, calls: 2 });
  expect(world.read(DRAFT)).toContain(`from [REDACTED] too. From: commit ${id}. ([`);
  expect(world.exists("knowledge/concepts/left.md")).toBe(false);
  expect(world.logs()).toMatch(/^- \*\*Fact\*\*: The bank/m);
  expect(await world.json(["import", "--git"])).toMatchObject({ commits: [], known: 2, calls: 0 });

  fs.rmSync(world.project().stateDir, { recursive: true });
  expect(findImportable(world.project()).commits).toBe(0);
});

test("a default run takes at most 10 calls and does not go on to worse commits", async () => {
  const world = await createHistory(
    ...Array.from(
      { length: 45 },
      (_, n) => `fix: trap ${n}\n\nFACT: The trap number ${n} is there because of the bank.`,
    ),
  );
  const { calls, passedOver } = await world.json(["import", "--git"]);
  expect(calls).toBeLessThanOrEqual(10);
  expect(passedOver).toBe(5);
  expect(times(world.read(DRAFT), "From: commit")).toBe(40);
  expect((await world.json(["import", "--git", "--dry-run"])).commits).toEqual([]);
  expect((await world.json(["import", "--git", "--all", "--dry-run"])).commits).toHaveLength(5);
  expect(await world.json(["import", "--git", "--since", "2999-01-01", "--dry-run"])).toMatchObject({ known: 0 });
});

test("a document is linked, is read again only after a real edit, and a failed run loses nothing", async () => {
  const world = await createHistory();
  useProgram(world, `cat >/dev/null; echo '{"result":"Prose."}'`);
  expect(await world.cwm(["import", ADR])).toMatchObject({ code: 1, stdout: expect.stringContaining("Run it again") });
  useQuickClaude(world);
  await world.json(["import", ADR]);
  await world.json(["review", "--accept"]);
  expect(world.read("knowledge/concepts/left.md")).toContain(`the queue. From: [${ADR}](../../${ADR}). ([`);
  world.write({ [ADR]: "# Queue\n\nFACT: Retries go through\nthe queue.\n" });
  expect(findImportable(world.project()).documents).toEqual([]);
  world.write({ [ADR]: "# Queue\n\nFACT: Retries skip the queue.\n" });
  expect(findImportable(world.project()).documents).toEqual([ADR]);
});

test("what cannot be imported is refused, with the cause", async () => {
  const world = await createHistory();
  world.write({
    ".gitignore": "mine.md\n",
    "mine.md": "Mine.\n",
    "big.md": "x".repeat(130_000),
    "../outside.md": "Out.\n",
  });
  const causes = {
    "none.md": "no such file",
    "../outside.md": "outside the project",
    "knowledge/index.md": "part of the wiki",
    "mine.md": "git ignores",
    "big.md": "Split it",
  };
  for (const [file, cause] of Object.entries(causes))
    expect((await world.cwm(["import", file])).stderr).toContain(cause);
});

test("a folder gives its documents, less those that are ignored, and names one that it cannot read", async () => {
  const world = await createHistory();
  world.write({
    ".gitignore": "docs/built/\n",
    "docs/built/api.md": "Built.\n",
    "docs/Release.MD": "Tag first.\n",
    "docs/empty.md": "",
    "docs/data.jsonl": '{"a":1}\n',
  });
  const { stdout, stderr } = await world.cwm(["import", "docs/", "--dry-run", "--json"]);
  expect(JSON.parse(stdout).documents.sort()).toEqual(["docs/Release.MD", ADR]);
  expect(stderr).toContain("docs/empty.md cannot be imported: it is empty");
  expect((await world.json(["import", ".", "--dry-run"])).documents).not.toContain("knowledge/index.md");
  expect((await world.cwm(["import", "docs/built"])).stderr).toContain("git ignores its documents");
  world.write({ "assets/logo.svg": "<svg/>" });
  expect((await world.cwm(["import", "assets"])).stderr).toContain("No transcript or document was found in assets");
});

test("init offers the guides to releasing and contributing first, beside any other source", async () => {
  const files = {
    [ADR]: "A.\n",
    "RELEASE.md": "B.\n",
    ".github/CONTRIBUTING.md": "C.\n",
    "CHANGELOG.md": "D.\n",
    "skills/code-design/SKILL.md": "E.\n",
  };
  const world = await createWorld({ init: false, files });
  commit(world, "fix: send UTC, because the bank needs it");
  expect((await world.cwm(["init"])).stdout).toContain(`cwm import .github/CONTRIBUTING.md RELEASE.md ${ADR}\n`);
});

test("commits with no body give way to those that explain", async () => {
  const explained = Array.from({ length: 10 }, (_, n) => `fix: trap ${n}\n\nIt hangs, because the bank is slow.`);
  const world = await createHistory(...explained, 'Revert "Cache the rates"', "Use UTC instead of local time");
  expect(await world.json(["import", "--git", "--dry-run"])).toMatchObject({ commits: { length: 10 }, passedOver: 2 });
});

test("a commit whose lines have all been rewritten gives way to one whose lines stand", async () => {
  const world = await createHistory();
  const fix = (file, message) => {
    world.write({ [file]: `mend("${message.length}");\n` });
    return world.commit(`fix: a trap\n\n${message}`).slice(0, 10);
  };
  const standing = fix("a.ts", "The bank is slow to answer at night.");
  const rewritten = fix("b.ts", "It hangs silently, because the bank is slow to answer.");
  world.write({ "b.ts": "other();\n" });
  for (let n = 0; n < 39; n++) commit(world, `fix: trap ${n}\n\nIt broke silently, because the bank is slow.`);
  const { commits } = await world.json(["import", "--git", "--dry-run"]);
  expect([standing, rewritten].filter((id) => commits.includes(id))).toEqual([standing]);
});
