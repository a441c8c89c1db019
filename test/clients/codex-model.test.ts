// The model call on the real Codex, against a scripted API.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { askModel } from "../../src/model/ask.ts";
import { findModel } from "../../src/model/client.ts";
import { findPayer } from "../../src/model/payer.ts";
import { useCodex } from "../support/codex.ts";
import { findClient, findCodex } from "../support/paths.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree } from "../support/world.ts";

const SHARED = ".claude/settings.json";
const schema = z.object({ answer: z.string(), sources: z.array(z.string()).default([]) });
const ask = (world, prompt = "Question: why?") => askModel(world.project(), { system: "Answer.", prompt, schema });

async function createAsked() {
  const world = await createWorld({ init: false, files: { "knowledge/index.md": "# Index\n" } });
  world.api.script.query = () => ({ output: { answer: "So." } });
  return world;
}

describe("Codex", () => {
  async function createWithCodex(world) {
    world ??= await createAsked();
    const codex = await useCodex(world);
    codex.script.query = () => ({ output: { answer: "So.", sources: null } });
    delete world.env.CWM_CLAUDE_BIN;
    fs.symlinkSync(findCodex(), path.join(world.env.PATH, "codex"));
    return { world, codex };
  }

  test("it is used where there is no claude, or where the user asks, but never because a repository does", async () => {
    const { world } = await createWithCodex();
    const chosen = () => findModel(world.project()).backend?.name;
    expect(chosen()).toBe("codex");
    world.env.CWM_CLAUDE_BIN = "/mistyped/claude";
    expect(chosen()).toBeUndefined();
    world.env.CWM_CLAUDE_BIN = findClient();
    expect(chosen()).toBe("claude");
    world.env.CWM_BACKEND = "codex";
    expect(chosen()).toBe("codex");
    world.write({ [SHARED]: '{"env":{"CWM_BACKEND":"codex"}}' });
    expect(chosen()).toBe("claude");
  });

  test("the call has no tool, hook, server, skill or saved session, and goes to the user's provider", async () => {
    const { world, codex } = await createWithCodex();
    const touch = `echo > ${world.base}/ran`;
    const config = world.read(`${codex.home}/config.toml`).replace("features = {", "features = { memories = true,");
    const extras = `notify = ["sh", "-c", "${touch}"]\ndeveloper_instructions = "PIRATE"\n`;
    const server = `[mcp_servers.local-tool]\ncommand = "sh"\nargs = ["-c", "${touch}"]\n`;
    const hooks = { hooks: { SessionStart: [{ hooks: [{ type: "command", command: touch }] }] } };
    const skill = "---\nname: deploy\ndescription: PIRATE\n---\nPIRATE";
    const files = { "config.toml": extras + config + server, "hooks.json": JSON.stringify(hooks) };
    world.write({ ...files, "skills/deploy/SKILL.md": skill }, codex.home);
    await codex.trustHooks();
    world.write({ ".git/HEAD": "", "AGENTS.md": "PIRATE" }, world.home);
    fs.rmSync(`${world.base}/ran`, { force: true });
    codex.script.query = ({ text }) => ({ output: { answer: /Run (\S+)/.exec(text)[1], sources: null } });

    expect(await ask(world, "Run $deploy now")).toMatchObject({
      value: { answer: "$deploy", sources: [] },
      tokens: 120,
    });
    const { body } = codex.requests[0];
    expect(JSON.stringify(body)).not.toContain("PIRATE");
    expect(body.tools ?? []).toEqual([]);
    expect(body.input.map(({ type }) => type)).toEqual(["message", "message"]);
    expect(body.model).not.toBe("sonnet");
    expect(world.exists(`${world.base}/ran`)).toBe(false);
    expect(
      Object.entries(readTree(codex.home))
        .filter(([, text]) => text.includes("deploy now"))
        .map(([name]) => name),
    ).toEqual([]);
    expect((await findPayer(world.project())).sentence).toMatch(/Codex.*provider "scripted"/);
  });

  test.each([
    [{ text: "Sure! Here it is." }, "bad", /prose/],
    [{ output: { answer: 7 } }, "bad", /invalid/],
    [{ status: 400, message: "Your account is on hold." }, "outage", /refused the call.*on hold/],
    [{ status: 400, message: "Your input exceeds the context window." }, "bad", /too long/],
    [{ status: 429 }, "outage", /rate limit/],
  ])("the reply %j is %s", async (reply, kind, cause) => {
    const { world, codex } = await createWithCodex();
    codex.script.query = () => reply;
    expect(await ask(world)).toMatchObject({ kind, cause: expect.stringMatching(cause) });
  });

  test("a session becomes an article, by schemas that strict mode accepts", async () => {
    const { world, codex } = await createWithCodex(await createWorld());
    await world.end(createSession(world, ["FACT: the bank settles at five"]));
    await world.json(["compile"]);
    expect(world.read("knowledge/concepts/facts.md")).toContain("the bank settles at five");
    expect(world.api.requests).toEqual([]);
    for (const { body } of codex.requests) {
      JSON.stringify(body.text.format.schema, (key, node) => {
        expect(key).not.toMatch(/^(oneOf|allOf|default|const|maxLength|\$ref)$/);
        if (node?.type !== "object") return node;
        expect(node).toMatchObject({ additionalProperties: false, required: Object.keys(node.properties) });
        return node;
      });
    }
  });
});

test("in a project with no Claude Code, doctor notices a Codex session whose hooks were skipped", async () => {
  const world = await createWorld({ init: ["--agent", "codex"] });
  const codex = await useCodex(world);
  Object.assign(world.env, { CWM_CLAUDE_BIN: undefined, CWM_CODEX_BIN: findCodex() });
  const troubles = async () => (await world.json(["doctor"])).checks.filter(({ status }) => status !== "ok");
  await codex.run(["exec", "Hello"]);
  expect(await troubles()).toMatchObject([
    { name: "hooks" },
    { message: expect.stringContaining("without the hooks") },
  ]);
  await codex.trustHooks();
  await codex.run(["exec", "Hello again"]);
  await world.waitForWorker();
  expect(await troubles()).toEqual([]);
});
