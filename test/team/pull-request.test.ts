// The pull request: the real `gh` against a mock, and the links for other forges.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { GH, HOST, useGitHub } from "../support/github.ts";
import { SEED } from "../support/plans.ts";
import { ARTICLE, createTeam, disguise, learn, useFork } from "../support/team.ts";
import { createSession } from "../support/transcript.ts";

const MINE = "cwm/dev-one";
const withGh = test.skipIf(!GH);

async function onGitHub() {
  const team = await createTeam(undefined, SEED);
  const [me] = team.people;
  return { ...team, me, github: await useGitHub(me) };
}

withGh("one pull request has each line and its quote, and keeps what people do to its description", async () => {
  const { me, github } = await onGitHub();
  const quote = "it locks the card at four @bank";
  const note = { kind: "fact", status: "confirmed", text: "Cards lock at four tries.", quote };
  me.api.script.flush = () => ({ output: { title: "Cards", notes: [note] } });
  await me.end(createSession(me, [`Mind that ${quote}`]));
  const regretted = await learn(me, "Classified words.");
  expect(await me.json(["share"])).toMatchObject({ pushed: true, url: github.pulls[0]?.url });
  const [pull] = github.pulls;
  expect(pull).toMatchObject({ headRefName: MINE, baseRefName: "main" });
  expect(pull.body).toContain("- Cards lock at four tries.\n  > it locks the card at four @\u200bbank");
  expect((await me.start()).message ?? "").not.toContain("cwm share");

  pull.body = `Please look at the cards.\r\n\r\n${pull.body.replace(/ {2}> .*\n/, "").replaceAll("\n", "\r\n")}`;
  await me.json(["forget", regretted]);
  await learn(me, "Refunds never retry.");
  await me.json(["share"]);
  expect(github.pulls).toHaveLength(1);
  expect(pull.body).toMatch(/^Please look at the cards\.\n\nWhat cwm.*Cards lock.*Refunds never retry/s);
  expect(pull.body).not.toMatch(/it locks the card|Classified/);
});

withGh("a failed edit and a closed pull request are told as such, and a stranger's is left alone", async () => {
  const { me, github } = await onGitHub();
  const strangers = github.open({ headRefName: `stranger:${MINE}`, body: "Mine." });
  await learn(me, "The first.");
  const { url } = await me.json(["share"]);
  expect(strangers.body).toBe("Mine.");

  await learn(me, "The second.");
  github.failing = ["PullRequestUpdate"];
  const { stdout } = await me.cwm(["share"]);
  expect(stdout).toContain(`${url} is open, but its description could not be updated`);
  expect(stdout).not.toContain("Open a pull request");

  github.pulls[1].state = "CLOSED";
  expect((await me.cwm(["share"])).stdout).toMatch(/pull\/2 was closed.*proposed again.*Opened .*pull\/3/s);
});

withGh("where all is taken back, the description loses its words too", async () => {
  const { me, github } = await onGitHub();
  await learn(me, "A regretted claim.");
  await me.json(["share"]);
  await me.json(["undo"]);
  expect((await me.cwm(["share"])).stdout).toContain("taken back");
  expect(github.pulls[0].body).not.toContain("regretted");
});

withGh("from a fork, the pull request goes to upstream, and its merge is seen there", async () => {
  const { people, forge, remote } = await createTeam(undefined, SEED);
  const [me] = people;
  const fork = useFork(me, remote);
  const github = await useGitHub(me, "upstream");
  disguise(me, "origin", `git@${HOST}:dev-one/shop.git`);
  await learn(me, "From a fork.");
  await me.json(["share"]);
  expect(forge.has(MINE)).toBe(false);
  expect(github.pulls).toMatchObject([{ headRefName: MINE, headRepositoryOwner: { login: "dev-one" } }]);
  expect(new Set(github.asked.flatMap(({ owner }) => owner ?? []))).toEqual(new Set(["team"]));
  expect((await me.cwm(["share"])).stdout).toContain("Updated the pull request");

  me.git(["push", "-q", remote, `${MINE}:${MINE}`], { cwd: fork });
  forge.merge(MINE, "squash");
  expect(await me.json(["share"])).toMatchObject({ changed: [] });
});

withGh("the forge tells that a reviewer saw the entry which a squash lacks", async () => {
  const { me, forge, github } = await onGitHub();
  await learn(me, "Keep this.");
  await me.json(["share"]);
  const dropped = await learn(me, "Drop this.");
  await me.json(["share"]);
  const commits = [me.git(["rev-parse", `origin/${MINE}`]).trim()];
  commits.push(
    forge.review(MINE, (world) => {
      world.write({ [ARTICLE]: world.read(ARTICLE).replace(/- Drop.*\n/, "") });
      world.git(["rm", "-q", `daily/*${dropped}.md`]);
    }),
  );
  forge.merge(MINE, "squash");
  Object.assign(github.pulls[0], { state: "MERGED", commits: { nodes: commits.map((oid) => ({ commit: { oid } })) } });
  expect(await me.json(["share"])).toMatchObject({ changed: [] });
});

withGh("the proposal and its pull request follow a change of the default branch", async () => {
  const { me, github, remote } = await onGitHub();
  await learn(me, "The first.");
  await me.json(["share"]);
  me.git(["branch", "develop", "main"], { cwd: remote });
  me.git(["symbolic-ref", "HEAD", "refs/heads/develop"], { cwd: remote });
  expect(await me.json(["share"])).toMatchObject({ base: "develop" });
  expect(github.pulls).toMatchObject([{ baseRefName: "develop" }]);
});

test("another forge gets its own link, and no word of gh", async () => {
  const { people, remote } = await createTeam();
  const [me] = people;
  fs.writeFileSync(path.join(me.env.PATH, "gh"), "#!/bin/sh\nexit 1", { mode: 0o755 });
  const told = "https://code.example.com/team/shop/-/merge_requests/new";
  fs.writeFileSync(path.join(remote, "hooks/post-receive"), `#!/bin/sh\necho "Visit:\n  ${told}"`, { mode: 0o755 });
  await me.json(["note", "Refunds never retry."]);
  const links = {
    "git@code.example.com:team/shop.git": told,
    "ssh://git@gitlab.example.com:2222/team/web/shop.git":
      "https://gitlab.example.com/team/web/shop/-/merge_requests/new?merge_request%5Bsource_branch%5D=cwm%2Fdev-one&merge_request%5Btarget_branch%5D=main",
    "https://me:secret@gitea.example.com:3000/team/shop": `https://gitea.example.com:3000/team/shop/compare/main...${MINE}?expand=1`,
  };
  for (const [address, link] of Object.entries(links)) {
    disguise(me, "origin", address);
    const { stdout } = await me.cwm(["share"]);
    expect(stdout.trim().split("\n").at(-1)).toBe(link);
    expect(stdout).not.toMatch(/\bgh\b/);
  }
});
