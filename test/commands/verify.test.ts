// The model is scripted here, so these test what code gathers and decides, not a model's judgement.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { checkReply } from "../../src/commands/verify/verdicts.ts";
import { readDrafts } from "../../src/history/drafts.ts";
import { cite } from "../support/wiki.ts";
import { createWorld } from "../support/world.ts";

const RETRY = "src/retry.ts";
const SOURCE = cite("aaaaaaaa");
const TOKEN = ["ghp", "Zx8Kq2Lm9Rt4Vw7Yb1Nc5Df3Gh6Jk0Ps2Ua8E"].join("_").slice(0, 40);
const BILLING = "knowledge/concepts/billing.md";
const FILES = {
  [RETRY]: "export const MAX_TRIES = 3;\nexport function retryCharge() {}\nexport function logRetry() {}\n",
  [BILLING]: [
    "# Billing\n",
    `- \`MAX_TRIES\` is 3. ${SOURCE}`,
    `- \`retryCharge\` never throws. ${SOURCE}`,
    `- \`logRetry\` writes one line. ${SOURCE}`,
    "- Banks are slow.",
    "- `MAX_TRIES` will be a setting. (planned)\n",
  ].join("\r\n"),
  "knowledge/concepts/jobs.md": "# Jobs\n\nThe night job calls `retryCharge`.\n",
};

async function shop(files = {}) {
  const world = await createWorld({ init: false, files: { ...FILES, ...files } });
  world.write({ [RETRY]: `export const MAX_TRIES = 5; // ${TOKEN}\nexport function chargeAgain() {}\n` });
  world.commit("Try five times, with no log");
  return world;
}
/** Answers each line that opens with one of the given names. */
function answer(world, answers) {
  world.api.script.other = ({ text }) => {
    const asked = [...text.matchAll(/<cwm-line id="(\d+)".*\n`?(\w+)/g)];
    const verdicts = asked.map(([, id, name]) => ({ id: Number(id), verdict: "unknown", ...answers[name] }));
    return { output: { verdicts } };
  };
}
const draftsOf = (world) => (readDrafts(world.project())?.drafts ?? []).map(({ after }) => after);

test("wrong lines are doubted, renamed everywhere or retired, in drafts that review accepts", async () => {
  const world = await shop();
  const rename = { from: "retryCharge", to: "chargeAgain" };
  answer(world, {
    MAX_TRIES: { verdict: "wrong", quote: "MAX_TRIES = 5", reason: "It is 5." },
    retryCharge: { verdict: "wrong", quote: "function chargeAgain()", reason: "Renamed.", rename },
    logRetry: { verdict: "wrong", quote: "Try five times, with no log", reason: "Gone.", obsolete: true },
  });
  const { lines } = await world.json(["verify"]);
  expect(lines.map(({ edit }) => edit)).toEqual(["rename", "retire", undefined, "doubt"]);
  expect(world.read(BILLING)).toBe(FILES[BILLING]);
  await world.json(["review", "--accept"]);
  expect(world.read(BILLING).split(/\r?\n/).slice(2, 5)).toEqual([
    `- \`MAX_TRIES\` is 3. (doubted: It is 5.) ${SOURCE}`,
    `- \`chargeAgain\` never throws. ${SOURCE}`,
    "- Banks are slow.",
  ]);
  expect(world.read("knowledge/concepts/jobs.md")).toContain("calls `chargeAgain`.");
});

test("only tracked files are read, redacted, and never a key file or through a symlink", async () => {
  const secretFiles = [".env", ".envrc", "config/secrets.yml", "credentials.json", "infra/prod.tfvars"];
  const world = await shop(Object.fromEntries(secretFiles.map((file) => [file, "MAX_TRIES=in-the-env-file\n"])));
  world.write({ "outside.ts": "MAX_TRIES outside-the-project\n" }, world.base);
  fs.symlinkSync(path.join(world.base, "outside.ts"), path.join(world.root, "link.ts"));
  world.commit();
  world.write({ "untracked.ts": "MAX_TRIES not-tracked\n" });
  answer(world, {});
  await world.json(["verify", "billing"]);
  const [{ text }] = world.api.requests;
  expect(text).toContain("MAX_TRIES = 5; // [REDACTED]");
  expect(text).not.toMatch(/in-the-env-file|outside-the-project|not-tracked|night job|will be a setting/);
});

test("a dry run says the cost with stale lines first, and sends nothing", async () => {
  const world = await shop();
  const report = await world.json(["verify", "--dry-run"]);
  expect(report.lines.map(({ stale }) => stale)).toEqual([true, true, true, false]);
  expect(report).toMatchObject({ calls: 1, tokens: expect.any(Number) });
  expect(world.api.requests).toEqual([]);
  expect((await world.cwm(["verify", "nowhere"])).stderr).toContain("There is no readable article nowhere");
});

test("a line is asked about again only once its evidence has changed", async () => {
  const world = await shop();
  answer(world, {});
  await world.json(["verify"]);
  expect(await world.json(["verify"])).toMatchObject({ calls: 0, unchanged: 4 });
  world.write({ [RETRY]: "export const MAX_TRIES = 6;\n" });
  expect((await world.json(["verify", "--dry-run"])).lines).toMatchObject([{ text: "`MAX_TRIES` is 3." }]);
});

test("a curated line is reported and left; an outage fails and drafts nothing", async () => {
  const curated = "<!-- curated:start -->\n`MAX_TRIES` is 3.\n<!-- curated:end -->\n";
  const world = await shop({ [BILLING]: curated });
  answer(world, { MAX_TRIES: { verdict: "wrong", quote: "MAX_TRIES = 5", reason: "It is 5." } });
  expect((await world.json(["verify", "billing"])).lines).toMatchObject([
    { verdict: "wrong", left: expect.any(String) },
  ]);
  world.api.script.other = () => ({ status: 401 });
  expect((await world.cwm(["verify"])).code).toBe(1);
  expect(draftsOf(world)).toEqual([]);
});

const FILLER = Array.from({ length: 200 }, (_, n) => `step(${n});\n`).join("");
const sinceLines = async (world, ref) =>
  (await world.json(["verify", "--since", ref, "--dry-run"])).lines.map(({ line }) => line);

test("--since takes the lines whose files or names have changed, and no other", async () => {
  const lines = [
    "- Jobs run at night. File: `jobs.ts`.",
    "- `refundAll` waits.",
    "- The `slow` mode is on.",
    "- `sendMail` is in `mail.ts`.",
    "- `goneBefore` is old.",
  ];
  const refund = (seconds) => `export function refundAll() {\n  wait(${seconds});\n}\n`;
  const files = { "jobs.ts": "at(1);\n", "refund.ts": refund(1), "a.yml": "mode: slow\n", "mail.ts": "sendMail();\n" };
  const world = await createWorld({
    init: false,
    files: { ...files, "old.ts": "goneBefore();\n", [BILLING]: `${lines.join("\n")}\n` },
  });
  world.write({ "old.ts": "" });
  world.commit();
  expect(await sinceLines(world, "HEAD")).toEqual([]);
  world.write({ "jobs.ts": "at(2);\n", "refund.ts": refund(2) });
  world.commit();
  world.write({ "a.yml": "mode: fast\n" });
  expect(await sinceLines(world, "HEAD~1")).toEqual([1, 2, 3]);
  expect((await world.cwm(["verify", "--since", "nowhere"])).stderr).toContain("is not a branch, tag or commit");
});

test("--since gives the diff, redacted and with no secret file's, and annotates a wrong line under Actions", async () => {
  const world = await shop({ ".env": "MAX_TRIES=old-env-value\n" });
  world.write({ ".env": "MAX_TRIES=new-env-value\n" });
  answer(world, { MAX_TRIES: { verdict: "wrong", quote: "MAX_TRIES = 5", reason: "It is 5." } });
  const { stdout } = await world.cwm(["verify", "--since", "HEAD~1"], { env: { GITHUB_ACTIONS: "true" } });
  const [{ text }] = world.api.requests;
  expect(text).toMatch(/^-export const MAX_TRIES = 3;\n(?:-.*\n)*\+export const MAX_TRIES = 5; \/\/ \[REDACTED\]/m);
  expect(text).not.toContain("env-value");
  expect(stdout).toContain(`::warning file=${BILLING},line=3,title=cwm verify::`);
});

test("the evidence holds the line's own file, however many others say more of its names", async () => {
  const others = Array.from({ length: 9 }, (_, n) => [`m${n}.ts`, `function payOut() {} // payouts wait\n${FILLER}`]);
  const world = await createWorld({
    init: false,
    files: { ...Object.fromEntries(others), "own.ts": "other();\n", [BILLING]: "- `payOut` waits. File: `own.ts`.\n" },
  });
  answer(world, {});
  await world.json(["verify"]);
  expect(world.api.requests[0].text).toContain("File own.ts:1\nother();");
});

test("--since tells the model of an older loss too, and ranks by what a line says, not by its file's path", async () => {
  const line = "- `oldName` holds payouts for a day. File: `src/billing/core/pay.ts`. From: commit 0123456789.\n";
  const imports = "import { a } from 'src/billing/core/pay.ts';\n";
  const code = (first, last) => ({ "src/billing/core/pay.ts": `${first}${FILLER}${last}` });
  const world = await createWorld({
    init: false,
    files: { ...code("oldName();\n", "hold(payouts, 1);\n"), [BILLING]: line },
  });
  world.write(code("", "hold(payouts, 1);\n"));
  world.commit();
  world.write(code(imports, "hold(payouts, 7);\n"));
  answer(world, {});
  await world.json(["verify", "--since", "HEAD"]);
  expect(world.api.requests[0].text).toContain("`oldName` was removed.");
  expect(world.api.requests[0].text).toContain("+hold(payouts, 7);");
  expect(world.api.requests[0].text).not.toContain("+import");
});

test("a user's decision is never retired: the code is said to differ", async () => {
  const world = await shop({ [BILLING]: `- \`logRetry\` logs each try. (rule) ${SOURCE}\n` });
  answer(world, { logRetry: { verdict: "wrong", quote: "with no log", reason: "Nothing logs.", obsolete: true } });
  await world.json(["verify", "billing"]);
  expect(draftsOf(world)).toEqual([expect.stringContaining("(doubted: the code differs: Nothing logs.)")]);
});

const EVIDENCE = "File src/retry.ts:1\nconst MAX_TRIES = 5;\nfunction chargeAgain() {}";
const STALE = [{ span: "retryCharge()" }];
const wrong = (more) => ({ id: 1, verdict: "wrong", quote: "MAX_TRIES  =\n5", reason: "It is 5.", ...more });

test.each([
  ["a quote with other spacing", [], wrong(), "doubt"],
  ["a quote that is not in the evidence", [], wrong({ quote: "MAX_TRIES = 4" }), undefined],
  ["a quote too short to show anything", [], wrong({ quote: "5" }), undefined],
  ["a verdict on another line", [], wrong({ id: 2 }), undefined],
  ["retiring a line that is not stale", [], wrong({ obsolete: true }), "doubt"],
  ["renaming what is not stale", STALE, wrong({ rename: { from: "MAX_TRIES", to: "chargeAgain" } }), "doubt"],
  ["renaming to an invented name", STALE, wrong({ rename: { from: "retryCharge", to: "chargeTwice" } }), "doubt"],
])("code decides on %s", (_, stale, reply, kind) => {
  const [verdict] = checkReply([{ line: { stale }, evidence: EVIDENCE }], { verdicts: [reply] });
  expect(verdict.correction?.kind).toBe(kind);
});
