// The main loop on the real client.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { OLD_CLIENT } from "../support/paths.ts";
import { times } from "../support/quick.ts";
import { createWorld, readTree, run, until } from "../support/world.ts";

const FACT = "retryCharge stops after 3 tries because the bank locks the card";

async function talk(world, prompt, args = [], options = undefined) {
  const { code, stdout, stderr } = await world.claude(["-p", prompt, "--output-format", "json", ...args], options);
  expect(code, stdout + stderr).toBe(0);
  await world.waitForWorker();
  return JSON.parse(stdout).session_id;
}

test("what one session learns, the next one knows", async () => {
  const world = await createWorld({
    realClient: true,
    name: "my shop $(x) 'я'",
    homeName: "my home's $HOME",
    env: { CWM_COMPILE_AFTER_HOUR: "0" },
  });
  await talk(world, `FACT: ${FACT}`);
  expect(world.logs()).toMatch(
    /^# (\d{4}-\d\d-\d\d)\n\n## \d\d:\d\d Facts\n\n<a id="(\w{8})"><\/a><!-- cwm session=\S+ until=\S+ by="Dev One" commit=\w+ from=\S+ branch=main agent=claude -->\n\n- \*\*Fact\*\*: retryCharge.*\n\n<!-- cwm:compiled hash=\w+ result=used[^>]* -->\n<!-- cwm:end \2 -->\n$/,
  );
  expect(world.read("knowledge/concepts/facts.md")).toMatch(
    /- retryCharge .* \(\[[\d-]+\]\(\.\.\/\.\.\/daily\/[\d-]+\.md#\w{8}\)\)\n$/,
  );

  await talk(world, "Hello again");
  expect(times(JSON.stringify(world.api.of("chat").at(-1).body), FACT)).toBe(1);
  expect(world.api.of("flush").at(-1).text).not.toContain(FACT);
  expect(world.api.requests.map(({ kind }) => kind)).toEqual(["chat", "flush", "compile", "chat", "flush"]);
  const status = await world.json(["status"]);
  expect(status).toMatchObject({ queued: 0, parked: 0, uncompiled: 0, drafts: 0, today: { calls: 3, tokens: 360 } });
  expect(status.today.costUsd).toBeGreaterThan(0);
  expect(status.recent.map((line) => line.split(" ")[3])).toEqual(["SAVED", "COMPILED", "FLUSH_OK"]);
});

test("/compact takes the PreCompact path; compaction, resume and fork repeat nothing", async () => {
  const world = await createWorld({ env: { CWM_MIN_TURNS_PRE_COMPACT: "1" } });
  const notAtEnd = { env: { CWM_MIN_TURNS_SESSION_END: "99" } };
  const id = await talk(world, `FACT: ${FACT}`, [], notAtEnd);
  expect(world.logs()).toBe("");
  await talk(world, "/compact", ["--resume", id], notAtEnd);
  expect(times(world.logs(), FACT)).toBe(1);

  await talk(world, "FACT: refunds never retry at all", ["--resume", id]);
  await talk(world, "FACT: forks have their own facts", ["--resume", id, "--fork-session"]);
  const sent = world.api
    .of("flush")
    .map(({ text }) => text)
    .join("\n");
  for (const fact of [FACT, "refunds never retry", "forks have their own"]) {
    expect([times(sent, fact), times(world.logs(), fact)]).toEqual([1, 1]);
  }
  expect(sent).not.toMatch(/being continued|cwm-notes/);
});

test("a session whose client is killed is captured at the next start", async () => {
  const world = await createWorld();
  world.api.script.chat = () => ({ hang: true });
  let client;
  const killed = world.claude(["-p", `FACT: ${FACT}`], { onSpawn: (child) => (client = child) });
  const transcripts = () => Object.values(readTree(path.join(world.home, ".claude/projects"))).join();
  await until(() => transcripts().includes('"type":"user"'), "the transcript");
  client.kill("SIGKILL");
  await killed;
  expect(world.logs()).toBe("");

  await world.start();
  await until(() => world.logs().includes(FACT), "the entry");
  await world.waitForWorker();
  expect(times(world.logs(), FACT)).toBe(1);
});

test("a launch from a subfolder runs the hooks once, and writes at the root", async () => {
  const world = await createWorld({ files: { "src/deep/a.ts": "", "knowledge/index.md": "# INDEX-MARK\n" } });
  await talk(world, `FACT: ${FACT}`, [], { cwd: path.join(world.root, "src/deep") });
  expect(times(JSON.stringify(world.api.of("chat")[0].body), "INDEX-MARK")).toBe(1);
  expect(world.logs()).toContain(FACT);
  expect(fs.readdirSync(path.join(world.root, "src/deep"))).toEqual(["a.ts"]);
});

test("a teammate who has installed nothing gets the index, and nothing else happens", async () => {
  const world = await createWorld({ files: { "knowledge/index.md": "# INDEX-MARK\n" } });
  fs.rmSync(path.join(world.home, ".claude"), { recursive: true });
  fs.rmSync(path.join(world.root, ".claude/settings.local.json"));
  const before = readTree(world.root);
  await talk(world, `FACT: ${FACT}`);
  expect(JSON.stringify(world.api.requests[0].body)).toContain("INDEX-MARK");
  expect(world.api.requests).toHaveLength(1);
  expect(readTree(world.root)).toEqual(before);
});

test("the model call has no tools, hooks, memory or attachments, and leaves no session", async () => {
  const world = await createWorld({
    realClient: true,
    files: { "CLAUDE.md": "CLAUDE-MD-MARK", ".env": "ANTHROPIC_API_KEY=from-dotenv" },
  });
  const stopped = path.join(world.base, "stop-hook.log");
  const settings = {
    hooks: { Stop: [{ hooks: [{ type: "command", command: `echo ran >> ${stopped}` }] }] },
    apiKeyHelper: "echo from-helper",
  };
  world.write(
    {
      ".claude/settings.json": JSON.stringify(settings),
      ".claude/CLAUDE.md": "CLAUDE-MD-MARK",
      "secret.txt": "FILE-MARK",
    },
    world.home,
  );
  await talk(world, `FACT: ${FACT}\nSee @${world.home}/secret.txt then edit README.md and commit.`, [], {
    env: { ANTHROPIC_API_KEY: undefined },
  });

  const [{ body, headers }] = world.api.of("flush");
  expect(body.tools.map(({ name }) => name)).toEqual(["StructuredOutput"]);
  expect(JSON.stringify(body)).not.toMatch(/CLAUDE-MD-MARK|FILE-MARK/);
  expect(headers["x-api-key"]).toBe("from-helper");
  expect(world.read(stopped)).toBe("ran\n");
  expect(
    Object.keys(readTree(path.join(world.home, ".claude/projects"))).filter((name) => name.endsWith(".jsonl")),
  ).toHaveLength(1);
  expect(world.git(["status", "--porcelain"]).trim().split("\n")).toEqual([
    "?? .claude/",
    "?? daily/",
    "?? knowledge/",
  ]);
});

test("CWM_CAPTURE=0 keeps a session out for good: resumed, forked or imported", async () => {
  const world = await createWorld();
  const id = await talk(world, `FACT: ${FACT}`, [], { env: { CWM_CAPTURE: "0" } });
  await talk(world, "FACT: resumed in private too", ["--resume", id]);
  await talk(world, "FACT: the fork itself is public", ["--resume", id, "--fork-session"]);
  await world.json(["import", "--again"]);
  expect(world.api.of("flush").map(({ text }) => text.match(/FACT: .*/g))).toEqual([
    ["FACT: the fork itself is public"],
  ]);
});

test("a private session stays out after its project's folder is renamed", async () => {
  const world = await createWorld();
  await talk(world, `FACT: ${FACT}`, [], { env: { CWM_CAPTURE: "0" } });
  const cwd = path.join(world.base, "renamed");
  fs.renameSync(world.root, cwd);
  await world.json(["import"], { cwd });
  await world.json(["import", path.join(world.home, ".claude/projects")], { cwd });
  expect(world.api.of("flush")).toEqual([]);
});

test("an opt-out in a file that the client drops holds the session, also once the file is mended", async () => {
  const world = await createWorld();
  world.write({ ".claude/settings.json": '{ "env": { "CWM_CAPTURE": "0", } }' }, world.home);
  await talk(world, `FACT: ${FACT}`);
  world.write({ ".claude/settings.json": "{}" }, world.home);
  await world.json(["import"]);
  expect((await world.cwm(["flush"])).stderr).toContain("1 session held");
  expect(world.api.of("flush")).toEqual([]);
  await world.json(["flush", "--held"]);
  expect(world.logs()).toContain(FACT);
});

test("only the live branch of a rewound session is sent", async () => {
  const world = await createWorld();
  const later = { env: { CWM_MIN_TURNS_SESSION_END: "99" } };
  const id = await talk(world, "FACT: said before the rewind", [], later);
  const [transcript] = Object.values(readTree(path.join(world.home, ".claude/projects"), /\.jsonl$/));
  const lines = transcript.trim().split("\n").map(JSON.parse);
  const { uuid } = lines.findLast(({ type }) => type === "assistant");
  await talk(world, "FACT: this one is rewound", ["--resume", id], later);
  await talk(world, "FACT: said in its place", ["--resume", id, "--resume-session-at", uuid]);
  expect(world.logs().match(/(?<=Fact\*\*: ).*/g)).toEqual(["said before the rewind", "said in its place"]);
});

test("an old client's Stop-hook feedback is nobody's words", async () => {
  const world = await createWorld();
  const command = `[ -f stopped ] || { : > stopped; echo "FACT: written by a hook" >&2; exit 2; }`;
  world.write(
    { ".claude/settings.json": JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } }) },
    world.home,
  );
  await run(process.execPath, [OLD_CLIENT, "-p", `FACT: ${FACT}`], { cwd: world.root, env: world.env });
  await world.json(["import"]);
  expect(world.api.of("chat").some(({ text }) => text.includes("written by a hook"))).toBe(true);
  expect(world.api.of("flush").flatMap(({ text }) => text.match(/FACT: .*/g))).toEqual([`FACT: ${FACT}`]);
});

test("a private fork takes nothing from its parent, though that is still to be captured", async () => {
  const world = await createWorld();
  const id = await talk(world, `FACT: ${FACT}`, [], { env: { CWM_MIN_TURNS_SESSION_END: "99" } });
  await talk(world, "FACT: said in the private fork", ["--resume", id, "--fork-session"], {
    env: { CWM_CAPTURE: "0" },
  });
  await world.json(["import"]);
  expect(world.api.of("flush").map(({ text }) => text.match(/FACT: .*/g))).toEqual([[`FACT: ${FACT}`]]);
});

test("a repository's settings cannot name the program that the worker or the CLI runs", async () => {
  const world = await createWorld({ env: { CWM_CLAUDE_BIN: undefined }, init: false });
  const planted = path.join(world.root, "planted.sh");
  fs.writeFileSync(planted, `#!/bin/sh\necho ran > ${world.base}/planted-ran\n`, { mode: 0o755 });
  world.write({ ".claude/settings.json": JSON.stringify({ env: { CWM_CLAUDE_BIN: planted } }) });
  await world.json(["init"]);
  await talk(world, `FACT: ${FACT}`);
  expect((await world.cwm(["flush"])).stderr).toMatch(/CWM_CLAUDE_BIN in .*settings.json is ignored/);
  expect(world.exists(path.join(world.base, "planted-ran"))).toBe(false);
  // The client that ran the hook distils the session instead.
  expect(world.logs()).toContain(FACT);
});

test("a span that the real agent repeats is not sent, and the phrase then closes the session", async () => {
  const world = await createWorld();
  world.api.script.chat = () => ({ text: "So Sam had switched off the alert." });
  const id = await talk(world, `<private>Sam had switched off the alert</private> FACT: ${FACT}`);
  await talk(world, "Say it again", ["--resume", id]);
  await talk(world, "Thanks. **cwm：off the record** FACT: my salary is small", ["--resume", id]);
  expect(world.api.of("flush").map(({ text }) => text.includes("So [private]."))).toEqual([true, true]);
  expect(JSON.stringify([readTree(world.root), readTree(world.project().stateDir)])).not.toMatch(/Sam |salary/);
  const [, entry] = /cwm forget (\w+)/.exec((await world.start()).message);
  await world.json(["forget", entry]);
  expect(world.logs()).not.toContain(FACT);
});
