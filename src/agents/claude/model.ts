// The user's own `claude`, with their login and none of their hooks, memory, tools or style.

import fs from "node:fs";
import path from "node:path";
import type { Finding } from "../../base/errors.ts";
import { listNames } from "../../base/files.ts";
import { type Fields, fieldsOf, parseJson, stringOf } from "../../base/json.ts";
import { type Env, findProgram, homeDir } from "../../base/process.ts";
import {
  bad,
  type Client,
  type ClientRun,
  classifyError,
  classifyExit,
  type Failed,
  IN_PROSE,
  LIMITED,
  MAX_SHOWN_CHARS,
  type Reply,
  type Request,
} from "../model.ts";
import { runClient, withRunFolder } from "../run-client.ts";
import { describePayer, readCredential } from "./credential.ts";
import { configDir } from "./settings.ts";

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

export async function findClaudePayer(client: Client): Promise<Finding> {
  const { stdout } = await runClaude(client, ["auth", "status"]);
  return describePayer(client, fieldsOf(parseJson(stdout)));
}

async function runClaude(client: Client, args: string[], input?: string): Promise<ClientRun> {
  const inherited = Object.entries(client.env).filter(([name]) => !SESSION_BOUND.test(name));
  const env = { CLAUDE_CODE_MAX_RETRIES: "2", ...Object.fromEntries(inherited), ...ISOLATION };
  const credential = readCredential(client);
  const text = JSON.stringify({ ...credential.helpers, ...OVERRIDES, env: { ...credential.env, ...ISOLATION } });
  const run = (settings: string): Promise<ClientRun> =>
    runClient({ ...client, env }, ["--setting-sources", "user", "--settings", settings, ...args], input);
  if (credential.sources.length === 0) return run(text);
  // Other users can read a command line, so a key goes by a file in the private state.
  return withRunFolder(client, async (folder) => {
    const file = path.join(folder, "settings.json");
    fs.writeFileSync(file, text);
    return run(file);
  });
}

const LOGIN = { title: "Claude Code", step: "/login" };

/** Reads the client's JSON result. Its exit code and `subtype` say "success" for many failures, so neither is used. */
function readReply(run: ClientRun): Reply {
  const result = findResult(run.stdout);
  const counts = Object.entries(fieldsOf(result.usage)).filter(([name]) => name.endsWith("_tokens"));
  const spent = {
    tokens: counts.reduce((sum, [, value]) => sum + (Number(value) || 0), 0),
    costUsd: Number(result.total_cost_usd) || 0,
  };
  if (run.failure) return { ...run.failure, ...spent };
  if (!result.is_error && result.structured_output) return { kind: "ok", output: result.structured_output, ...spent };
  return { ...(Object.keys(result).length > 0 ? readFailure(result) : classifyExit(run, LOGIN)), ...spent };
}

function readFailure(result: Fields): Failed {
  const words = stringOf(result.result) || stringOf(result.subtype);
  if (/^error_max/.test(stringOf(result.subtype)) || /refus|max_tokens/.test(stringOf(result.stop_reason))) {
    return bad(`The model gave no valid reply (${stringOf(result.stop_reason) || words}).`);
  }
  // Some versions give the notice of a limit as if the model had said it.
  const isNotice = words.length <= MAX_SHOWN_CHARS && LIMITED.test(words) && /reached|resets?|hit your/i.test(words);
  if (!result.is_error && !isNotice) return IN_PROSE;
  return classifyError({ status: statusOf(result, words), words }, LOGIN);
}

function statusOf(result: Fields, words: string): number | undefined {
  if (result.api_error === "no_credential") return 401;
  if (result.terminal_reason === "prompt_too_long") return 413;
  return Number(result.api_error_status ?? /^API Error: (\d{3})/.exec(words)?.[1]) || undefined;
}

/** A wrapper script may print lines of its own first, and a verbose client prints every message in an array. */
function findResult(stdout: string): Fields {
  const printed = [stdout, ...stdout.split("\n").reverse()].map(parseJson).find((value) => value !== undefined);
  return fieldsOf([printed].flat().at(-1));
}

// Where Claude Code is when PATH does not say: many people start it by an alias, or from an editor.

const HOMEBREW = ["/opt/homebrew/bin", "/usr/local/bin"];
const FNM = [".local/share/fnm", "Library/Application Support/fnm", ".fnm"];
const EDITORS = [".vscode", ".vscode-server", ".vscode-insiders", ".cursor", ".cursor-server", ".windsurf"];

/** Only Linux says what another process runs. A client that Node runs cannot be told from Node. */
export function findRunningClaude(env: Env): string | undefined {
  const link = `/proc/${Number(env.CLAUDE_PID)}/exe`;
  const program = fs.existsSync(link) ? fs.readlinkSync(link) : "";
  return /\/claude[^/]*(?:\/versions\/[^/]+)?$/.test(program) ? program : undefined;
}

export function findClaudeOffPath(env: Env): string | undefined {
  const home = homeDir(env);
  const inVersions = (dir: string, below: string, prefix = ""): string[] =>
    listNames(dir)
      .filter((name) => name.startsWith(prefix))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((name) => path.join(dir, name, below));
  const folders = [
    path.join(configDir(env), "local"),
    path.join(home, ".local", "bin"),
    ...(process.platform === "darwin" ? HOMEBREW : []),
    ...inVersions(path.join(env.NVM_DIR || path.join(home, ".nvm"), "versions", "node"), "bin"),
    ...FNM.flatMap((dir) => inVersions(path.join(home, dir, "node-versions"), "installation/bin")),
    ...EDITORS.flatMap((editor) =>
      inVersions(path.join(home, editor, "extensions"), "resources/native-binary", "anthropic.claude-code-"),
    ),
  ];
  return folders.map((dir) => findProgram(path.join(dir, "claude"), env)).find(Boolean);
}
