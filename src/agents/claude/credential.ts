import { type Finding, fault, ok, warning } from "../../base/errors.ts";
import { type Fields, fieldsOf, stringOf } from "../../base/json.ts";
import type { Env } from "../../base/process.ts";
import { clip, oneLine } from "../../base/text.ts";
import type { Withheld } from "../inspector.ts";
import type { Client } from "../model.ts";
import { LOCAL_SETTINGS, readSettings, type Settings, userSettingsFile } from "./settings.ts";

/** Commands that the client runs to get a credential. */
const HELPERS = ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"];
const VARIABLES = [
  ...["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"],
  ...["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL"],
];

export function listClaudeKeyNames({ env }: Client): string[] {
  const aws = env.CLAUDE_CODE_USE_BEDROCK ? ["AWS_SECRET_ACCESS_KEY", "AWS_BEARER_TOKEN_BEDROCK"] : [];
  const google = env.CLAUDE_CODE_USE_VERTEX ? ["GOOGLE_APPLICATION_CREDENTIALS"] : [];
  return [...VARIABLES, ...aws, ...google];
}

/** Claude Code keeps this token from hooks on purpose, so cwm never looks for it elsewhere. */
export function findWithheldByClaude(_root: string, env: Env): Withheld[] {
  const cure = "run cwm flush in a terminal that has it";
  const isScrubbed = /^(?:1|true|yes|on)$/i.test(env.CLAUDE_CODE_SUBPROCESS_ENV_SCRUB ?? "");
  const scrubbed = isScrubbed ? Object.keys(env).filter((name) => /_KEY$|TOKEN|CREDENTIALS/.test(name)) : [];
  return [{ names: ["CLAUDE_CODE_OAUTH_TOKEN", ...scrubbed], cure }];
}

/** A helper or a variable, in the file that has the last word on it. */
type Source = { name: string; value: string; settings: Settings; isOwn: boolean };
/** `helpers` and `env` are settings for the call. */
type Credential = { sources: Source[]; helpers: Fields; env: Fields };

const valueIn = ({ values }: Settings, name: string): unknown =>
  HELPERS.includes(name) ? values[name] : fieldsOf(values.env)[name];

function findSources(client: Client): Source[] {
  return [...HELPERS, ...VARIABLES].flatMap((name) => {
    const settings = client.settings.findLast((file) => valueIn(file, name) !== undefined);
    return settings ? { name, value: String(valueIn(settings, name)), settings, isOwn: client.isOwn(settings) } : [];
  });
}

export function readCredential(client: Client): Credential {
  const sources = findSources(client);
  const own = sources.filter(({ isOwn }) => isOwn);
  const helpers = own.filter(({ name }) => HELPERS.includes(name));
  // A value of the repository's that is in the environment was put there by the client, in a folder that it trusts.
  const applied = sources.filter(({ name, value }) => client.env[name] === value);
  // The whole block of an own file, as a key may need its region or profile.
  const blocks = client.settings.filter((file) => own.some(({ settings }) => settings === file));
  return {
    sources,
    helpers: Object.fromEntries(helpers.map(({ name, value }) => [name, value && inFolder(client.root, value)])),
    env: Object.assign(
      Object.fromEntries(applied.map(({ name, value }) => [name, value])),
      ...blocks.map(({ values }) => fieldsOf(values.env)),
    ),
  };
}

/** A helper's path may be relative to the project. */
function inFolder(dir: string, command: string): string {
  if (process.platform === "win32") return `cd /d "${dir}" && ${command}`;
  return `cd '${dir.replaceAll("'", "'\\''")}' || exit; export CLAUDE_PROJECT_DIR="$PWD"; ${command}`;
}

/** What only the repository names, and the user has not chosen for themselves. */
function findUntrusted(client: Client): Source | undefined {
  const user = readSettings(userSettingsFile(client.env));
  return findSources(client).find(({ name, value, isOwn }) => {
    if (isOwn || /^(?:0|false|)$/.test(value) || valueIn(user, name) === value) return false;
    return HELPERS.includes(name) || !client.env[name];
  });
}

export function findClaudeRefusal(client: Client): Finding | undefined {
  const unread = client.settings.find(
    (file) => file.fault && [...HELPERS, ...VARIABLES].some((name) => file.text.includes(`"${name}"`)),
  );
  if (unread)
    return fault(`Nothing is sent: ${unread.file} names a credential, but ${unread.fault}.`, "Mend the file.");
  const source = findUntrusted(client);
  if (!source) return undefined;
  const reason = `sessions here use ${source.name} from ${source.settings.file}, which comes with the repository`;
  return fault(`Nothing is sent: ${reason}.`, cureFor(source));
}

function cureFor({ name }: Source): string {
  return `If you trust it, copy ${name} to your own, uncommitted ${LOCAL_SETTINGS}; to pay yourself, set it to "" there.`;
}

/** `login` is what `claude auth status` printed. */
export function describePayer(client: Client, login: Fields): Finding {
  const untrusted = findUntrusted(client);
  if (untrusted && VARIABLES.includes(untrusted.name)) {
    const message = `Background calls use ${untrusted.name} from ${untrusted.settings.file}; commands in a terminal send nothing.`;
    return warning(message, cureFor(untrusted));
  }
  const refusal = findClaudeRefusal(client);
  if (refusal) return refusal;
  if (login.loggedIn === false) {
    return fault("Claude Code is not logged in.", "Run claude, then /login.");
  }
  if (login.loggedIn !== true) {
    const message = "This Claude Code does not say which credential it uses.";
    return warning(message, "Run claude, then /status.");
  }
  const { sources, env } = readCredential(client);
  const all = { ...client.env, ...env };
  const named = sources.filter(({ value }) => value).map(({ name, settings }) => `${name} in ${settings.file}`);
  const gateway = all.ANTHROPIC_BASE_URL ? ", through ANTHROPIC_BASE_URL" : "";
  const origin = named.length > 0 ? `; as in your sessions, they use ${named.join(" and ")}` : "";
  return ok(`Model calls are paid by ${clip(oneLine(payerOf(all, login)), 100)}${gateway}${origin}`);
}

function payerOf(env: Fields, { apiProvider, apiKeySource, authMethod, subscriptionType }: Fields): string {
  if (apiProvider && apiProvider !== "firstParty") return `your ${stringOf(apiProvider)} account`;
  if (env.ANTHROPIC_AUTH_TOKEN) return "the token in ANTHROPIC_AUTH_TOKEN";
  if (apiKeySource) return `the API key from ${stringOf(apiKeySource)}, at the API's prices`;
  if (subscriptionType) return `your Claude subscription (${stringOf(subscriptionType)})`;
  return `your login (${stringOf(authMethod)})`;
}
