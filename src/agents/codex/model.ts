// The user's own `codex`. Their configuration is loaded, because it names their provider and login: without it an
// excerpt meant for a company's gateway would go to OpenAI. All that it could add to the call is switched off.

import fs from "node:fs";
import path from "node:path";
import { type Finding, fault, ok, warning } from "../../base/errors.ts";
import { isFile, readIfThere } from "../../base/files.ts";
import { type Fields, fieldsOf, isRecord, listOf, parseJson, stringOf } from "../../base/json.ts";
import type { Env } from "../../base/process.ts";
import {
  type ApiError,
  type Client,
  type ClientRun,
  classifyError,
  classifyExit,
  IN_PROSE,
  type Reply,
  type Request,
} from "../model.ts";
import { runClient, withRunFolder } from "../run-client.ts";
import { providerOf, readConfig, userConfigFile } from "./config.ts";
import { codexHome } from "./host.ts";

/** The call's folder may lie in someone's repository, whose AGENTS.md and `.codex/` must not be found. */
const NO_PROJECT = ["-c", "project_root_markers=[]", "-c", "project_doc_max_bytes=0"];
const OVERRIDES = [
  ...["web_search=disabled", "agents.enabled=false", "tools.experimental_request_user_input.enabled=false"],
  ...["skills.include_instructions=false", "include_environment_context=false"],
  ...["include_permissions_instructions=false", 'developer_instructions=""', "notify=[]", "approval_policy=never"],
];
/** Features that decide how the provider is reached. Any other may bring a tool, a hook or a memory. */
const KEPT_FEATURES = /auth|proxy|api_key/;
const NO_TOOLS = { tool_mode: "direct", apply_patch_tool_type: null, experimental_supported_tools: [] };
/** A team's CWM_MODEL may name one of Claude's. Codex then uses the model that its user has chosen. */
const CLAUDE_MODEL = /^(?:sonnet|opus|haiku|fable|best|default)|claude/i;
/** `$name` in a prompt would pull in that skill, even after a backslash. A character of no width stops it. */
const DISARMED = "$\u200b";

export async function callCodex(given: Client, request: Request): Promise<Reply> {
  const client = withOwnLogin(given);
  const lists = await Promise.all([
    runClient(client, [...NO_PROJECT, "features", "list"]),
    runClient(client, ["debug", "models", "--bundled"]),
  ]);
  const failed = lists.find(({ code }) => code !== 0);
  if (failed) return { ...(failed.failure ?? classifyExit(failed, LOGIN)), tokens: 0, costUsd: 0 };

  const [features, models] = lists;
  // `codex mcp list` would probe each HTTP server. Those of plugins go with the feature.
  const config = readConfig(client.env, request.profile);
  const servers = Object.keys(fieldsOf(config.mcp_servers));
  const strict = toStrict(request.schema);
  const run = await withRunFolder(client, async (folder) => {
    const save = (name: string, value: unknown): string => {
      fs.writeFileSync(path.join(folder, name), JSON.stringify(value));
      return path.join(folder, name);
    };
    const overrides = [
      ...OVERRIDES,
      `model_instructions_file=${JSON.stringify(request.systemFile)}`,
      `model_catalog_json=${JSON.stringify(save("models.json", withoutTools(models)))}`,
      `mcp_servers={${servers.map((name) => `${JSON.stringify(name)}={enabled=false}`)}}`,
    ];
    const args = [
      ...["exec", "-", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--json", ...NO_PROJECT],
      ...["--output-schema", save("schema.json", strict.schema)],
      ...(CLAUDE_MODEL.test(request.model) ? [] : ["--model", request.model]),
      ...(request.profile ? [`--profile=${request.profile}`] : []),
      ...enabledFeatures(features, config).map((name) => `--disable=${name}`),
      ...overrides.flatMap((override) => ["-c", override]),
    ];
    const prompt = request.prompt.replace(/\$(?=[\w:-])/g, () => DISARMED);
    const hides = findPersonalInstructions(client.env) && !usesKeyring(config, client.env);
    const env = hides ? withoutInstructions(client.env, path.join(folder, "home")) : client.env;
    return runClient({ ...client, env }, args, prompt);
  });
  return readEvents(run, strict);
}

/** Claude Code puts a repository's settings into the environment of its hooks. They may not choose for Codex. */
function withOwnLogin(client: Client): Client {
  const isRepositorys = ([name, value]: [string, unknown]): boolean =>
    /^(?:CODEX|OPENAI)_/.test(name) &&
    client.settings.some((file) => fieldsOf(file.values.env)[name] === value && !client.isOwn(file));
  return { ...client, env: Object.fromEntries(Object.entries(client.env).filter((each) => !isRepositorys(each))) };
}

const INSTRUCTIONS = ["AGENTS.md", "AGENTS.override.md"];

function findPersonalInstructions(env: Env): string | undefined {
  return INSTRUCTIONS.map((name) => path.join(codexHome(env), name)).find(isFile);
}

/** A login in the system's keyring is filed under the path of Codex's home, so that no other home has it. */
function usesKeyring(config: Fields, env: Env): boolean {
  const store = stringOf(config.cli_auth_credentials_store);
  const isInFile = store === "auto" ? isFile(path.join(codexHome(env), "auth.json")) : store !== "keyring";
  return !isInFile && !providerOf(config).keyName && !env.CODEX_API_KEY;
}

/**
 * No setting keeps the user's AGENTS.md out of a call. So the call gets a home of links to all else in theirs, through
 * which a renewed login is written back.
 */
function withoutInstructions(env: Env, home: string): Env {
  const own = codexHome(env);
  fs.mkdirSync(home);
  for (const name of fs.readdirSync(own).filter((each) => !/^AGENTS\.|\.sqlite/i.test(each))) {
    const [target, link] = [path.join(own, name), path.join(home, name)];
    // On Windows only an administrator may make a symlink to a file.
    if (process.platform === "win32" && isFile(target)) fs.linkSync(target, link);
    else fs.symlinkSync(target, link, "junction");
  }
  return { CODEX_SQLITE_HOME: own, ...env, CODEX_HOME: home };
}

/** Each line holds a name, a stage, and whether it is on without a profile. Codex refuses an unknown name. */
function enabledFeatures({ stdout }: ClientRun, config: Fields): string[] {
  return [...stdout.matchAll(/^(\S+) +(.+?) +(true|false)\s*$/gm)]
    .filter(([, name = "", , isOn]) => isOn === "true" || fieldsOf(config.features)[name])
    .filter(([, name = "", stage]) => stage !== "removed" && !KEPT_FEATURES.test(name))
    .map(([, name = ""]) => name);
}

/** Some tools come with the model's entry in the catalogue, and no setting removes them. */
function withoutTools({ stdout }: ClientRun): unknown {
  const models = listOf(fieldsOf(parseJson(stdout)).models);
  return { models: models.map((model) => ({ ...fieldsOf(model), ...NO_TOOLS })) };
}

export function listCodexKeyNames({ env }: Client): string[] {
  return [providerOf(readConfig(env)).keyName, "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"];
}

export async function findCodexPayer(given: Client): Promise<Finding> {
  const client = withOwnLogin(given);
  const { env } = client;
  const config = readConfig(env);
  const paidBy = (payer: string): Finding => {
    const message = `Model calls go to Codex, and are paid by ${payer}`;
    const sent = usesKeyring(config, env) && findPersonalInstructions(env);
    if (!sent) return ok(message);
    const cure = `Set cli_auth_credentials_store = "file" in ${userConfigFile(env)}, and log in again.`;
    return warning(`${message}. With a login in the keyring, Codex adds ${sent} to each.`, cure);
  };
  const { name, keyName } = providerOf(config);
  if (keyName && !env[keyName] && !readIfThere(path.join(codexHome(env), ".env")).includes(keyName)) {
    return fault(`Codex's provider "${name}" needs ${keyName}.`, "Set that variable.");
  }
  if (name !== "openai") return paidBy(`your account with the provider "${name}" in ${userConfigFile(env)}`);
  if (env.CODEX_API_KEY) return paidBy("the API key in CODEX_API_KEY, at the API's prices");
  const { code, stdout, stderr } = await runClient(client, ["login", "status"]);
  if (code !== 0) return fault("Codex CLI is not logged in.", "Run codex login.");
  // Its own words hold part of the key.
  return paidBy(/using ChatGPT/i.test(stdout + stderr) ? "your ChatGPT plan" : "the key that it is logged in with");
}

// Reads the events of `codex exec --json`. Codex exits with 0 whatever the model said, so nothing is taken on trust.

const LOGIN = { title: "Codex CLI", step: "codex login" };

function readEvents(run: ClientRun, strict: StrictSchema): Reply {
  const events = run.stdout.split("\n").map((line) => fieldsOf(parseJson(line)));
  const last = (type: string): Fields | undefined => events.findLast((event) => event.type === type);
  const completed = last("turn.completed");
  const usage = fieldsOf(completed?.usage);
  // Codex reports no price.
  const spent = { tokens: (Number(usage.input_tokens) || 0) + (Number(usage.output_tokens) || 0), costUsd: 0 };
  if (run.failure) return { ...run.failure, ...spent };
  if (!completed) {
    const message = stringOf(fieldsOf(last("turn.failed")?.error).message);
    return { ...(message ? classifyError(readError(message), LOGIN) : classifyExit(run, LOGIN)), ...spent };
  }
  const said = events.map(({ item }) => fieldsOf(item)).findLast(({ type }) => type === "agent_message");
  const output = parseJson(stringOf(said?.text).replace(/\$(?:\u200b|\\u200b)/gi, "$$"));
  if (!isRecord(output)) return { ...IN_PROSE, ...spent };
  return { kind: "ok", output: fromStrict(output, strict), ...spent };
}

/** Codex passes on the body of a 400 as it came, and words any other failure itself. */
function readError(message: string): ApiError {
  const body = fieldsOf(parseJson(message));
  const words = stringOf(fieldsOf(body.error).message ?? body.detail);
  if (words) return { status: 400, words };
  if (/missing environment variable|sign in again|log in again/i.test(message)) return { status: 401, words: message };
  return { status: Number(/\bstatus:? (\d{3})\b/.exec(message)?.[1]) || undefined, words: message };
}

// Codex sends a schema in strict mode. There every field is required, no object is open, and few keywords are known.

/** `optional` holds the names of the fields that may now be null, where before they could be left out. */
type StrictSchema = { schema: Fields; optional: Set<string> };

const LIMITS = ["minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum", "pattern"];

/** Limits become words for the model; the reply is checked against the original schema all the same. */
export function toStrict(original: object): StrictSchema {
  const optional = new Set<string>();
  const convert = (value: unknown): Fields => {
    const node = fieldsOf(value);
    const choices = node.anyOf ?? node.oneOf;
    const limits = LIMITS.filter((key) => key in node).map((key) => `${key}: ${node[key]}`);
    return {
      type: node.type,
      description: [node.description, ...limits].filter(Boolean).join("; ") || undefined,
      enum: "const" in node ? [node.const] : node.enum,
      anyOf: Array.isArray(choices) ? choices.map(convert) : undefined,
      items: node.items && convert(node.items),
      ...(node.type === "object" && closeObject(node)),
    };
  };
  const closeObject = ({ properties, required }: Fields): Fields => {
    const fields = Object.entries(fieldsOf(properties)).map(([name, field]): [string, Fields] => {
      if (Array.isArray(required) && required.includes(name)) return [name, convert(field)];
      optional.add(name);
      return [name, { anyOf: [convert(field), { type: "null" }] }];
    });
    const names = fields.map(([name]) => name);
    return { properties: Object.fromEntries(fields), required: names, additionalProperties: false };
  };
  return { schema: convert(original), optional };
}

/** A reply to the strict schema, as a reply to the original. */
export function fromStrict(value: unknown, strict: StrictSchema): unknown {
  if (Array.isArray(value)) return value.map((item) => fromStrict(item, strict));
  if (!isRecord(value)) return value;
  const given = Object.entries(value).filter(([name, field]) => field !== null || !strict.optional.has(name));
  return Object.fromEntries(given.map(([name, field]) => [name, fromStrict(field, strict)]));
}
