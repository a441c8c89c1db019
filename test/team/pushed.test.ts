// What `cwm share` lets leave the machine. Each test looks at every object that the remote has.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { REPO } from "../support/paths.ts";
import { SEED } from "../support/plans.ts";
import { ARTICLE, createTeam, learn, objectsOf, startFeature } from "../support/team.ts";
import { createSession } from "../support/transcript.ts";
import { DIST, run } from "../support/world.ts";

const MINE = "cwm/dev-one";

async function alone(files = SEED) {
  const team = await createTeam(undefined, files);
  const [me] = team.people;
  /** Shares, and gives all that has left. */
  const share = async () => (await me.json(["share"])).description + objectsOf(me, team.remote);
  return { ...team, me, share };
}

const creates = (name) => () => {
  const edit = { op: "create", path: `concepts/${name}.md`, title: `The ${name} plan`, summary: `About ${name}.` };
  const line = { op: "add", path: edit.path, heading: `The ${name} steps`, text: `It is ${name} now.`, notes: [1] };
  return { output: { edits: [edit, line] } };
};

test("what is undone, rejected or awaits review stays here", async () => {
  const { me, share } = await alone();
  await learn(me, "A public claim.");
  await learn(me, "An undone claim.");
  await me.json(["undo"]);
  for (const [text, verdict] of [["A rejected claim.", "--reject"], ["A drafted claim."]]) {
    await me.json(["note", text]);
    await me.json(["compile", "--pending"]);
    if (verdict) await me.json(["review", verdict]);
  }
  expect(new Set((await share()).match(/\w+ claim/g))).toEqual(new Set(["public claim"]));
  await me.json(["review", "--accept"]);
  expect(await share()).toContain("A drafted claim.");
});

test("what awaits review in one worktree is neither compiled nor pushed from another", async () => {
  const { me, forge, share } = await alone();
  const cwd = path.join(me.base, "side");
  me.git(["worktree", "add", "-q", cwd]);
  await me.json(["note", "A drafted claim."], { cwd });
  await me.json(["compile", "--pending"], { cwd });
  expect((await me.cwm(["share"])).stdout).toContain("Run cwm review in the worktree");
  expect(forge.has(MINE)).toBe(false);
  await me.json(["review", "--accept"], { cwd });
  expect(await share()).toContain("A drafted claim.");
});

test("where compile makes drafts, a note stays here until it has been reviewed", async () => {
  const { me, forge } = await alone();
  me.env.CWM_COMPILE_PENDING = "1";
  await me.json(["note", "An unseen claim."]);
  expect((await me.cwm(["share"])).stdout).toContain("Kept here until it is reviewed: 1 entry");
  expect(forge.has(MINE)).toBe(false);
});

test("a session that goes off the record after a compaction stays here, whatever was built on it", async () => {
  const { me, share } = await alone();
  const compacted = async (fact) => {
    const session = createSession(
      me,
      [1, 2, 3, 4, 5].map((n) => `Step ${n}.`),
    ).say(`FACT: ${fact}`);
    await me.hook("PreCompact", session.payload);
    await me.waitForWorker();
    return session;
  };
  const { compile } = me.api.script;
  me.api.script.compile = creates("takeover");
  const sessions = [await compacted("the takeover is on")];
  await me.json(["compile"]);
  const add = {
    op: "add",
    path: "concepts/takeover.md",
    heading: "The takeover steps",
    text: "Lunch is at one.",
    notes: [1],
  };
  me.api.script.compile = () => ({ output: { edits: [add] } });
  await learn(me, "Lunch is at one.");
  await me.json(["mv", "concepts/takeover.md", "concepts/plan.md"]);
  me.api.script.compile = compile;
  sessions.push(await compacted("the layoffs come next"));
  expect((await me.cwm(["share", "--dry-run"])).stdout).toMatch(/takeover is on.*layoffs/s);
  for (const session of sessions) session.say("cwm: off the record");
  const left = await share();
  expect(left).toContain("Lunch is at one.");
  expect(left).not.toMatch(/takeover|layoffs/i);
});

test("a new guard opens the description, and so does one that goes", async () => {
  const { me, forge } = await alone();
  await learn(me, "A public claim.");
  await me.json(["note", "Branches are shared.", "--never", "run git push -f"]);
  const opening = async () => (await me.json(["share"])).description.split("\n").slice(2, 4).join("\n");
  expect(await opening()).toMatch(/^### .*changes guards.*\n- \*\*New guard.*Never: run `git push -f`\.\*\*$/);
  forge.merge(MINE);
  await me.json(["share"]);
  await me.json(["edit", "facts"], { env: { EDITOR: "sed -i.old s/Never:.*-f..//" } });
  expect(await opening()).toContain("Guard removed. Never: run `git push -f`.");
});

test("a forgotten guard opens the description too, without its words", async () => {
  const { me, forge } = await alone();
  const { id } = await me.json(["note", "Branches are shared.", "--never", "run git push -f"]);
  await me.json(["share"]);
  forge.merge(MINE);
  await me.json(["share"]);
  await me.json(["forget", id]);
  const { description } = await me.json(["share"]);
  expect(description).toContain("Guard removed");
  expect(description).not.toContain("git push");
});

test("--dry-run shows each note, todo and quote, and pushes nothing", async () => {
  const { me, forge } = await alone();
  const note = { kind: "fact", status: "confirmed", text: "Cards lock at four tries.", quote: "the bank said four" };
  await me.json(["note", "--kind", "todo", "Ask the bank."]);
  await me.json(["compile"]);
  me.api.script.flush = () => ({ output: { title: "A telling title", notes: [note] } });
  await me.end(createSession(me, ["Mind that the bank said four"]));
  const { stdout } = await me.cwm(["share", "--dry-run"]);
  for (const words of ["Ask the bank.", "A telling title", note.text, note.quote]) expect(stdout).toContain(words);
  expect(forge.has(MINE)).toBe(false);
});

test("an article that is merged into another and then forgotten leaves neither its title nor its line", async () => {
  const { me, share } = await alone();
  await learn(me, "A public claim.");
  me.api.script.compile = creates("takeover");
  const id = await learn(me, "It is takeover now.");
  await me.json(["mv", "concepts/takeover.md", "concepts/facts.md", "--merge"]);
  await me.json(["forget", id]);
  expect(await share()).not.toMatch(/takeover/i);
});

test("a forget that is killed at any point, and run again, leaves nothing to push", async () => {
  const { me } = await alone();
  await learn(me, "A public claim.");
  for (let point = 3, killed = true; killed; point += 25) {
    const id = await learn(me, `Classified words ${point}.`);
    const args = ["-r", path.join(REPO, "test/support/fault.cjs"), path.join(DIST, "cwm.cjs"), "forget", id];
    killed = (await run(process.execPath, args, { cwd: me.root, env: { ...me.env, FAULT_AT: point } })).signal !== null;
    await me.cwm(["forget", id]);
    expect((await me.cwm(["share", "--dry-run"])).stdout, `killed at ${point}`).not.toContain("Classified");
  }
});

test("to take back what the team has does not say the words again", async () => {
  const { me, forge } = await alone();
  const id = await learn(me, "Classified words.");
  await me.json(["share"]);
  forge.merge(MINE);
  me.git(["pull", "-q"]);
  await me.json(["forget", id]);
  expect((await me.json(["share"])).description).toMatch(/^(?!.*Classified).*Removed/s);
  forge.merge(MINE);
  expect(forge.main() + forge.world.logs()).not.toContain("Classified");
});

const ROT13 = "sed y/abcdefghijklmnopqrstuvwxyz/nopqrstuvwxyzabcdefghijklm/";

function encrypt(world) {
  for (const way of ["clean", "smudge"]) world.git(["config", `filter.crypt.${way}`, ROT13]);
  world.write({ ".gitattributes": "knowledge/**/*.md filter=crypt\ndaily/*.md filter=crypt\n" });
  world.git(["add", "--renormalize", "."]);
  world.commit("Encrypt the wiki");
  world.git(["push", "-q"]);
}

test("a filter on the wiki applies both ways, and keeps the words out of the description", async () => {
  const { me, forge, share } = await alone();
  encrypt(me);
  await learn(me, "the vault opens at five.");
  expect(await share()).not.toContain("vault");
  forge.merge(MINE, "squash");
  expect(await me.json(["share"])).toMatchObject({ changed: [] });
  me.git(["pull", "-q"]);
  expect(me.read(ARTICLE)).toMatch(/It stops after 3 tries\.\n- the vault opens at five\./);
});

test("a filter that this checkout does not name, or this clone cannot run, stops the push", async () => {
  const { me, forge } = await alone({});
  startFeature(me, "old");
  me.git(["switch", "-q", "main"]);
  encrypt(me);
  await me.json(["note", "the vault opens at five."]);
  me.git(["switch", "-q", "old"]);
  expect((await me.cwm(["share"])).stderr).toContain("in this checkout it does not");
  me.git(["switch", "-q", "main"]);
  me.git(["config", "--remove-section", "filter.crypt"]);
  expect((await me.cwm(["share"])).stderr).toContain("Set it up in this clone");
  expect(forge.has(MINE)).toBe(false);
});

test("logs that git ignores are not pushed", async () => {
  const { me, forge } = await alone();
  await learn(me, "Refunds never retry.");
  me.write({ ".gitignore": "daily/\n" });
  expect(await me.cwm(["share"])).toMatchObject({ code: 1, stderr: expect.stringContaining("Git ignores daily/") });
  expect(forge.has(MINE)).toBe(false);
});

test("a wiki that is a submodule is not replaced by files", async () => {
  const { me, forge, remote } = await alone();
  me.git(["rm", "-rq", "knowledge"]);
  fs.rmSync(path.join(me.root, "knowledge"), { recursive: true, force: true });
  me.git(["-c", "protocol.file.allow=always", "submodule", "add", "-q", remote, "knowledge"]);
  me.commit();
  me.git(["push", "-q"]);
  await learn(me, "Refunds never retry.");
  expect(await me.cwm(["share"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("knowledge is a submodule"),
  });
  expect(forge.has(MINE)).toBe(false);
});

test("a commit is signed at share, and never in the background", async () => {
  const { me, remote } = await alone();
  const signer = path.join(me.base, "signer");
  const signature = "-----BEGIN PGP SIGNATURE-----\n\nmade up\n-----END PGP SIGNATURE-----";
  const script = `cat >"$0.input"; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo '${signature}'`;
  fs.writeFileSync(signer, `#!/bin/sh\n${script}`, { mode: 0o755 });
  me.git(["config", "commit.gpgsign", "yes"]);
  me.git(["config", "gpg.program", signer]);
  await learn(me, "Refunds never retry.");
  expect(me.exists(`${signer}.input`)).toBe(false);
  await me.json(["share"]);
  expect(me.git(["cat-file", "commit", MINE], { cwd: remote })).toContain("gpgsig -----BEGIN");
});

test("a pre-push hook's reason is shown, on whichever stream it gives it", async () => {
  const { me } = await alone();
  await learn(me, "Refunds never retry.");
  fs.writeFileSync(path.join(me.root, ".git/hooks/pre-push"), "#!/bin/sh\necho Run the linter.; exit 1", {
    mode: 0o755,
  });
  expect(await me.cwm(["share"])).toMatchObject({ code: 1, stderr: expect.stringContaining("Run the linter.") });
});
