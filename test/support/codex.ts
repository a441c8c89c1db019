// The pinned Codex CLI against a scripted Responses API. It proves plumbing, never a model's judgement.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { fileNotes, noteFacts } from "./api.ts";
import { sendJson, serveJson, stringsIn } from "./loopback.ts";
import { findCodex } from "./paths.ts";
import { run, writeFiles } from "./world.ts";

const KINDS = { edits: "compile", notes: "flush", answer: "query" };

/** Which of cwm's calls a request is, by its schema; `chat` is the user's own session. */
function kindOf(body) {
  const fields = body.text?.format?.schema?.properties;
  return fields ? (KINDS[Object.keys(KINDS).find((key) => key in fields)] ?? "other") : "chat";
}

/**
 * Gives the world a Codex home that trusts the project's folder, though not yet its hooks. `script[kind]` takes a
 * request (`{ kind, text, body, headers }`) and gives one of `{ text }`, `{ output }` (sent as JSON), `{ shell }`,
 * `{ patch }`, `{ spawn }` (a subagent's task), `{ status, message }` or `{ hang: true }`. A large `tokens` beside them brings on a compaction.
 */
export async function useCodex(world) {
  const requests = [];
  const script = {
    chat: () => ({ text: "Understood." }),
    flush: noteFacts,
    compile: fileNotes,
    other: () => ({ output: {} }),
  };
  const url = await serveJson(async ({ headers }, body, response) => {
    const request = { kind: kindOf(body), text: stringsIn(body.input), body, headers };
    const serial = requests.push(request);
    const reply = await script[request.kind](request);
    if (reply.status) sendJson(response, reply.status, { error: { message: reply.message ?? "Refused." } });
    else if (!reply.hang) stream(response, reply, serial);
  });
  const home = path.join(world.home, ".codex");
  const config = `model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
otel = { metrics_exporter = "none" }
features = { plugins = false, apps = false }

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"

[projects.${JSON.stringify(world.root)}]
trust_level = "trusted"
`;
  writeFiles(home, { "config.toml": config });
  world.env.SCRIPTED_KEY = "made-up-key";
  return {
    url,
    home,
    script,
    requests,
    of: (kind) => requests.filter((request) => request.kind === kind),
    /** Does in the scratch home what a user does under /hooks. */
    async trustHooks() {
      const tables = (await listHooks(world)).map(
        ({ key, currentHash }) => `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
      );
      fs.appendFileSync(path.join(home, "config.toml"), tables.join(""));
    },
    /** Runs the client, as in `codex.run(["exec", "Hello"])`. Options: `cwd`, `env`, `input`. */
    run: (args, options = {}) =>
      run(findCodex(), args, { cwd: world.root, ...options, env: { ...world.env, ...options.env } }),
  };
}

/** The project's hooks, as Codex itself reports them. */
async function listHooks({ root, env }) {
  const server = spawn(findCodex(), ["app-server"], { cwd: root, env, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  send({ method: "initialized" });
  send({ id: 2, method: "hooks/list", params: { cwds: [root] } });
  for await (const line of readline.createInterface(server.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    server.kill();
    return result.data[0].hooks;
  }
}

function itemOf({ text, output, shell, patch, spawn: task }, serial) {
  if (task) {
    const call = { name: "spawn_agent", namespace: "collaboration", call_id: `call-${serial}` };
    return {
      type: "function_call",
      ...call,
      arguments: JSON.stringify({ task_name: "helper", message: task, fork_turns: "none" }),
    };
  }
  if (!shell && !patch) {
    const content = [{ type: "output_text", text: text ?? JSON.stringify(output) }];
    return { type: "message", id: `message-${serial}`, role: "assistant", phase: "final_answer", content };
  }
  // Codex's current models reach their tools through JavaScript.
  const input = shell
    ? `text((await tools.exec_command(${JSON.stringify({ cmd: shell, login: false })})).output)`
    : `text(await tools.apply_patch(${JSON.stringify(patch)}))`;
  return { type: "custom_tool_call", id: `tool-${serial}`, call_id: `call-${serial}`, name: "exec", input };
}

function stream(response, reply, serial) {
  const id = `response-${serial}`;
  const tokens = reply.tokens ?? 100;
  const usage = { input_tokens: tokens, output_tokens: 20, total_tokens: tokens + 20 };
  const events = [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item: itemOf(reply, serial) },
    { type: "response.completed", response: { id, usage } },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}
