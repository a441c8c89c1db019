// The user's own `claude`, with their login and none of their hooks, memory, tools or style.

import fs from "node:fs";
import path from "node:path";
import { type Fields, fieldsOf } from "../../base/fields.ts";
import type { Client, Payer, Reply, Request } from "../model.ts";
import { type Run, runClient, withRunFolder } from "../model-run.ts";
import { describePayer, readCredential } from "./credential.ts";
import { readReply } from "./reply.ts";

const ISOLATION = {
  CLAUDE_CODE_SAFE_MODE: "1",
  // Without this, `@path` in a prompt is replaced by that file, from anywhere on disk.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
};
/** The user's own settings are loaded for their credential. These undo the rest: CWM_LANGUAGE sets the language. */
const OVERRIDES = { disableAllHooks: true, language: "", outputStyle: "default" };
const SESSION_BOUND =
  /^CLAUDE(?:CODE|_PID|_PROJECT_DIR|_ENV_FILE|_PLUGIN_.*|_CODE_(?:SESSION_ID|ENTRYPOINT|SSE_PORT|MESSAGING_.*|CHILD_.*))$/;

export async function callClaude(client: Client, request: Request): Promise<Reply> {
  const args = [
    ...["-p", "--strict-mcp-config", "--disable-slash-commands", "--tools", "", "--no-session-persistence"],
    ...["--model", request.model, "--max-turns", "3", "--output-format", "json"],
    ...["--system-prompt-file", request.systemFile, "--json-schema", JSON.stringify(request.schema)],
  ];
  return readReply(await runClaude(client, args, request.prompt));
}

export async function findClaudePayer(client: Client): Promise<Payer> {
  const { stdout } = await runClaude(client, ["auth", "status"]);
  return describePayer(client, parseStatus(stdout));
}

function parseStatus(text: string): Fields {
  try {
    return fieldsOf(JSON.parse(text));
  } catch {
    return {};
  }
}

async function runClaude(client: Client, args: string[], input?: string): Promise<Run> {
  const inherited = Object.entries(client.env).filter(([name]) => !SESSION_BOUND.test(name));
  const env = { CLAUDE_CODE_MAX_RETRIES: "2", ...Object.fromEntries(inherited), ...ISOLATION };
  const credential = readCredential(client);
  const text = JSON.stringify({ ...credential.helpers, ...OVERRIDES, env: { ...credential.env, ...ISOLATION } });
  const run = (settings: string): Promise<Run> =>
    runClient({ ...client, env }, ["--setting-sources", "user", "--settings", settings, ...args], input);
  if (credential.sources.length === 0) return run(text);
  // Other users can read a command line, so a key goes by a file in the private state.
  return withRunFolder(client, async (folder) => {
    const file = path.join(folder, "settings.json");
    fs.writeFileSync(file, text);
    return run(file);
  });
}
