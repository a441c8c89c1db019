// Whether the client runs, and who pays for its calls. No model is called.
import { x } from "tinyexec";
import { type Fields, fieldsOf, stringOf } from "../../../base/fields.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { findModel } from "../../../project/model.ts";
import type { Project } from "../../../project/project.ts";
import { settingsValue } from "../../../project/root.ts";
import { ensureState } from "../../../project/state/store.ts";
import { type Check, fault, ok, warning } from "./check.ts";

const TIMEOUT_MS = 20_000;
const PAYING = [
  ...["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"],
  ...["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL"],
];

export async function checkClient(project: Project): Promise<Check[]> {
  const model = findModel(project);
  if ("absent" in model) {
    const report = project.config.model === "none" ? warning : fault;
    return [report("client", "There is no model, so sessions are kept raw.", model.absent)];
  }
  ensureState(project);
  // Like a model call, it runs outside the project, whose settings may not be trusted.
  const nodeOptions = { cwd: project.stateDir, env: project.env, windowsHide: true };
  const ask = async (args: string[]): Promise<string> => {
    try {
      return (await x(model.program, args, { nodeOptions, nodePath: false, timeout: TIMEOUT_MS, stdin: "" })).stdout;
    } catch {
      return "";
    }
  };
  const version = /\d+\.\d+\.\d+/.exec(await ask(["--version"]))?.[0];
  if (!version) {
    return [fault("client", `${model.program} does not run.`, "Reinstall Claude Code, or correct CWM_CLAUDE_BIN.")];
  }
  const login = parseStatus(await ask(["auth", "status"]));
  return [ok("client", `Claude Code ${version} at ${model.program}`), checkCredential(project, login)];
}

function parseStatus(text: string): Fields {
  try {
    return fieldsOf(JSON.parse(text));
  } catch {
    return {};
  }
}

function checkCredential(project: Project, login: Fields): Check {
  const name = "credential";
  for (const settings of project.settings.toReversed()) {
    const variable = PAYING.find((each) => settingsValue(settings, each));
    if (!variable) continue;
    const message = `Background calls use ${variable} from ${settings.file}; commands in a terminal do not.`;
    return warning(name, message, "If both should, move it to the env block of your own user settings.");
  }
  if (login.loggedIn === false) return fault(name, "Claude Code is not logged in.", "Run claude, then /login.");
  if (login.loggedIn !== true) {
    return warning(name, "This Claude Code does not say which credential it uses.", "Run claude, then /status.");
  }
  const gateway = project.env.ANTHROPIC_BASE_URL ? ", through ANTHROPIC_BASE_URL" : "";
  return ok(name, `Model calls are paid by ${clip(oneLine(payerOf(project, login)), 100)}${gateway}`);
}

function payerOf({ env }: Project, { apiProvider, apiKeySource, authMethod, subscriptionType }: Fields): string {
  if (apiProvider && apiProvider !== "firstParty") return `your ${stringOf(apiProvider)} account`;
  if (env.ANTHROPIC_AUTH_TOKEN) return "the token in ANTHROPIC_AUTH_TOKEN";
  if (apiKeySource) return `the API key from ${stringOf(apiKeySource)}, by the token`;
  if (subscriptionType) return `your Claude subscription (${stringOf(subscriptionType)})`;
  return `your login (${stringOf(authMethod)})`;
}
