// What was built on a session before it went off the record stays here with it, and nobody else's note is lost for that.
import { expect, test } from "vitest";
import { notesIn } from "../support/api.ts";
import { replace, SEED } from "../support/plans.ts";
import { HAS_HISTORY, RELEASES, releasedCli } from "../support/release.ts";
import { createTeam, learn, objectsOf } from "../support/team.ts";
import { createSession } from "../support/transcript.ts";

const FACTS = "concepts/facts.md";
const SECRET = "The takeover is on.";
const PUBLIC = "Lunch is at one.";
const add = (heading, text, notes = [1], path = FACTS) => ({ op: "add", path, heading, text, notes });

async function withSecretSession(env = {}, cwmOf = (me) => me.json) {
  const { people, remote } = await createTeam(undefined, SEED);
  const [me] = people;
  const cwm = cwmOf(me);
  const session = createSession(me, ["One.", "Two.", "Three.", "Four.", `FACT: ${SECRET}`]);
  await cwm(["import", session.file], { env });
  return {
    me,
    cwm,
    plan(...edits) {
      me.api.script.compile = () => ({ output: { edits } });
    },
    /** All that leaves, once the session is private. */
    async share() {
      session.say("cwm: off the record");
      return (await me.json(["share"])).description + objectsOf(me, remote);
    },
  };
}

test.each([
  ["stands under its heading", "Takeover", [add("Takeover", PUBLIC)]],
  ["rewords its line", "Known", [replace(SECRET, `${SECRET} ${PUBLIC}`)]],
  ["sums it up", "Known", [add("Known", PUBLIC), { op: "describe", path: FACTS, summary: "Lunch and the takeover." }]],
])("a later note that %s goes as a note", async (_, heading, edits) => {
  const { me, plan, share } = await withSecretSession();
  plan(add(heading, SECRET));
  await me.json(["compile"]);
  plan(...edits);
  await learn(me, PUBLIC);
  plan(add(heading, "Tea is at four."));
  await learn(me, "Tea is at four.");
  const left = await share();
  expect(left).not.toMatch(/takeover/i);
  expect(left).toContain(`Not compiled yet: ${PUBLIC}`);
});

test("a note that shares a line with it goes as a note", async () => {
  const { me, plan, share } = await withSecretSession();
  plan(add("Known", `${SECRET} ${PUBLIC}`, [1, 2]));
  await learn(me, PUBLIC);
  const left = await share();
  expect(left).not.toMatch(/takeover/i);
  expect(left).toContain(`Not compiled yet: ${PUBLIC}`);
});

test("the first summary of an article stays here with it, and the other line of that compile goes", async () => {
  const { me, share } = await withSecretSession();
  // Entries of one minute may come in either order.
  me.api.script.compile = (request) => {
    const lines = notesIn(request.text).map(({ text, n }) => add("Known", text, [n]));
    return { output: { edits: [...lines, { op: "describe", path: FACTS, summary: "The takeover." }] } };
  };
  await learn(me, PUBLIC);
  const left = await share();
  expect(left).not.toMatch(/takeover/i);
  expect(left).toContain(`\n- ${PUBLIC}`);
});

test("its article stays here after a merge into another", async () => {
  const { me, plan, share } = await withSecretSession();
  const path = "concepts/deal.md";
  const create = { op: "create", path, title: "The takeover", summary: "Of the takeover.", triggers: ["takeover bid"] };
  plan(create, add("Takeover steps", SECRET, [1], path));
  await me.json(["compile"]);
  await me.json(["mv", path, FACTS, "--merge"]);
  plan(add("Known", PUBLIC));
  await learn(me, PUBLIC);
  const left = await share();
  expect(left).not.toMatch(/takeover/i);
  expect(left).toContain(`\n- ${PUBLIC}`);
});

test("its entry stays here if it was written before team mode", async () => {
  const { me, share } = await withSecretSession({ CWM_WRITE_TO: "tree" });
  expect((await me.cwm(["share", "--dry-run"])).stdout).toContain(SECRET);
  expect(await share()).not.toMatch(/takeover/i);
});

test.skipIf(!HAS_HISTORY)("its entry and line stay here if the last release wrote them", async () => {
  const { me, cwm, plan, share } = await withSecretSession({}, (me) => releasedCli(me, RELEASES.second));
  plan(add("Known", SECRET));
  await cwm(["compile"]);
  expect((await me.cwm(["share", "--dry-run"])).stdout).toContain(SECRET);
  expect(await share()).not.toMatch(/takeover/i);
});
