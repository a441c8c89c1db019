// What `init` and `doctor` learn by asking the client. No model is called.

import type { Host } from "../agents/host.ts";
import type { BackendName, Client, Driver } from "../agents/model.ts";
import { runClient } from "../agents/run-client.ts";
import { BACKENDS, DEFAULT_HOST, DRIVERS, INSPECTORS } from "../agents/table.ts";
import { type Finding, fault, ok, warning } from "../base/errors.ts";
import type { Project } from "../project/project.ts";
import { hostsInUse, usesPlugin } from "../project/root.ts";
import { clientFor, findClient, findModel } from "./client.ts";

const TIMEOUT_SECONDS = 20;

/** `client` says whether the program of `agent` runs. There is a `payer` only where it does. */
type ClientReport = { agent?: BackendName; client: Finding; payer?: Finding };

const briefly = (project: Project, program: string): Client => ({
  ...clientFor(project, program),
  timeoutSeconds: TIMEOUT_SECONDS,
});

async function versionOf(client: Client): Promise<string | undefined> {
  return /\d+\.\d+\.\d+/.exec((await runClient(client, ["--version"])).stdout)?.[0];
}

/** The version of Claude Code, whichever client makes the model calls. */
export async function clientVersion(project: Project): Promise<string | undefined> {
  const program = findClient(project, BACKENDS[0]);
  return program && versionOf(briefly(project, program));
}

/** The version comes first: an old client takes a command that it does not know as a prompt, and runs it with tools. */
export async function examineClient(project: Project): Promise<ClientReport> {
  const model = findModel(project);
  if ("absent" in model) {
    const report = project.config.model === "none" ? warning : fault;
    return { client: report("There is no model, so sessions are kept raw.", model.absent) };
  }
  const { name: agent, title, variable, minVersion } = model.backend;
  const client = briefly(project, model.program);
  const version = await versionOf(client);
  if (!version) {
    return { agent, client: fault(`${model.program} does not run.`, `Reinstall ${title}, or correct ${variable}.`) };
  }
  const found = `${title} ${version} at ${model.program}`;
  if (version.localeCompare(minVersion, "en", { numeric: true }) < 0) {
    return { agent, client: fault(`${found} is too old.`, `cwm needs ${minVersion} or later, so update it.`) };
  }
  return { agent, client: ok(found), payer: await findPayer(project, DRIVERS[agent], client) };
}

async function findPayer(project: Project, driver: Driver, client: Client): Promise<Finding> {
  const payer = await driver.findPayer(client);
  if (payer.status === "fault") return payer;
  for (const host of new Set([...hostsInUse(project.root), ...(usesPlugin(project) ? [DEFAULT_HOST] : [])])) {
    const other = await findBackgroundPayer(host, driver, client, payer);
    if (other) return other;
  }
  return payer;
}

/** Where an agent keeps a key from its hooks, the calls after its sessions are paid otherwise, or not made. */
async function findBackgroundPayer(
  host: Host,
  driver: Driver,
  client: Client,
  own: Finding,
): Promise<Finding | undefined> {
  const keyNames = driver.listKeyNames(client).filter((name) => client.env[name]);
  for (const { names, cure } of INSPECTORS[host.name]?.findWithheld?.(client.root, client.env) ?? []) {
    const lacking = keyNames.filter((name) => names.includes(name));
    if (lacking.length === 0) continue;
    const env = Object.fromEntries(Object.entries(client.env).filter(([name]) => !names.includes(name)));
    const payer = await driver.findPayer({ ...client, env });
    const cause = `The hooks of ${host.title} do not get ${lacking.join(" and ")}, so background calls`;
    if (payer.status === "fault") {
      return fault(`${cause} fail.`, `Log in to the client that makes them, or ${cure}.`);
    }
    // The client does not look at a cloud's keys until it calls.
    if (payer.message !== own.message || /^(?:AWS|GOOGLE)_/.test(lacking[0] ?? "")) {
      return warning(`${cause} go without. ${payer.message}.`, `Accept that, or ${cure}.`);
    }
  }
  return undefined;
}
