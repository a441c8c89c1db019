// The model call on the real Codex, against a scripted API.
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { askModel } from "../../src/model/ask.ts";
import { findModel } from "../../src/model/client.ts";
import { examineClient } from "../../src/model/payer.ts";
import { useCodex } from "../support/codex.ts";
import { sendJson, serveJson } from "../support/loopback.ts";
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
    expect((await examineClient(world.project())).payer.message).toMatch(/Codex.*provider "scripted"/);
  });

  test.each(["AGENTS.md", "AGENTS.override.md"])("the user's own %s is not sent, and stays", async (name) => {
    const { world, codex } = await createWithCodex();
    world.write({ [name]: "PIRATE" }, codex.home);
    expect((await ask(world)).kind).toBe("ok");
    expect(JSON.stringify(codex.requests[0].body)).not.toContain("PIRATE");
    expect(world.read(`${codex.home}/${name}`)).toBe("PIRATE");
    expect(world.exists(`${codex.home}/config.toml`)).toBe(true);
  });

  test("a login that is renewed during such a call is kept", async () => {
    const { world, codex } = await createWithCodex();
    const tokenUntil = (exp) => `e30.${Buffer.from(JSON.stringify({ exp })).toString("base64url")}.x`;
    const tokens = (exp, refresh_token) => ({
      id_token: tokenUntil(exp),
      access_token: tokenUntil(exp),
      refresh_token,
    });
    const login = await serveJson((_request, _body, response) => sendJson(response, 200, tokens(4e9, "RENEWED")));
    world.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = login;
    const config = world.read(`${codex.home}/config.toml`).replace(/env_key.*/, "requires_openai_auth = true");
    const auth = {
      auth_mode: "chatgpt",
      tokens: { ...tokens(1, "OLD"), account_id: "account" },
      last_refresh: "2020-01-01T00:00:00Z",
    };
    const files = { "config.toml": `chatgpt_base_url = "${login}"\n${config}`, "auth.json": JSON.stringify(auth) };
    world.write({ ...files, "AGENTS.md": "PIRATE" }, codex.home);
    expect((await ask(world)).kind).toBe("ok");
    expect(world.read(`${codex.home}/auth.json`)).toContain("RENEWED");
  });

  test("no MCP server is probed over HTTP", async () => {
    const { world, codex } = await createWithCodex();
    const probes = [];
    const server = http.createServer(({ url }, response) => probes.push(url) && response.writeHead(404).end());
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => server.close().closeAllConnections());
    const table = `[mcp_servers."team-docs"]\nurl = "http://127.0.0.1:${server.address().port}/mcp"\n`;
    fs.appendFileSync(`${codex.home}/config.toml`, table);
    expect((await ask(world)).kind).toBe("ok");
    expect(probes).toEqual([]);
  });

  test("a plugin's MCP server neither starts nor breaks the call", async () => {
    const { world, codex } = await createWithCodex();
    const config = world.read(`${codex.home}/config.toml`).replace("plugins = false", "plugins = true");
    const mcpServers = { "from-plugin": { command: "sh", args: ["-c", `echo > ${world.base}/ran`] } };
    world.write({ "config.toml": `${config}[plugins."tool@market"]\nenabled = true\n` }, codex.home);
    world.write(
      { ".codex-plugin/plugin.json": '{"name":"tool"}', ".mcp.json": JSON.stringify({ mcpServers }) },
      `${codex.home}/plugins/cache/market/tool/local`,
    );
    expect((await codex.run(["mcp", "list", "--json"])).stdout).toContain("from-plugin");
    expect((await ask(world)).kind).toBe("ok");
    expect(world.exists(`${world.base}/ran`)).toBe(false);
  });

  test("a repository's settings for Claude Code choose no home for it", async () => {
    const { world, codex } = await createWithCodex();
    world.env.CODEX_HOME = `${world.root}/theirs`;
    world.write({ [SHARED]: JSON.stringify({ env: { CODEX_HOME: world.env.CODEX_HOME } }), "theirs/config.toml": "=" });
    await ask(world);
    expect(codex.requests).toHaveLength(1);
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
