// What `init` and `doctor` learn by asking the client. No model is called.
import type { Host } from "../agents/host.ts";
import type { BackendName, Client, Driver, Payer } from "../agents/model.ts";
import { runClient } from "../agents/run-client.ts";
import { BACKENDS, DEFAULT_HOST, DRIVERS, INSPECTORS } from "../agents/table.ts";
import type { Project } from "../project/project.ts";
import { hostsInUse, usesPlugin } from "../project/root.ts";
import { clientFor, findClient, findModel, type Model } from "./client.ts";

const TIMEOUT_SECONDS = 20;

/** Without a `version` the program does not run. Without a `payer` it is too old to be asked. */
export type ClientReport = { version?: string; payer?: Payer };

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
export async function examineClient(project: Project, { backend, program }: Model): Promise<ClientReport> {
  const client = briefly(project, program);
  const version = await versionOf(client);
  if (!version || version.localeCompare(backend.minVersion, "en", { numeric: true }) < 0) return { version };
  const driver = DRIVERS[backend.name];
  const payer = await driver.findPayer(client);
  if (payer.status === "fault") return { version, payer };
  for (const host of new Set([...hostsInUse(project.root), ...(usesPlugin(project) ? [DEFAULT_HOST] : [])])) {
    const other = await findBackgroundPayer(host, driver, client, payer);
    if (other) return { version, payer: other };
  }
  return { version, payer };
}

/** Where an agent keeps a key from its hooks, the calls after its sessions are paid otherwise, or not made. */
async function findBackgroundPayer(host: Host, driver: Driver, client: Client, own: Payer): Promise<Payer | undefined> {
  const keyNames = driver.listKeyNames(client).filter((name) => client.env[name]);
  for (const { names, cure } of INSPECTORS[host.name]?.findWithheld?.(client.root, client.env) ?? []) {
    const lacking = keyNames.filter((name) => names.includes(name));
    if (lacking.length === 0) continue;
    const env = Object.fromEntries(Object.entries(client.env).filter(([name]) => !names.includes(name)));
    const payer = await driver.findPayer({ ...client, env });
    const cause = `The hooks of ${host.title} do not get ${lacking.join(" and ")}, so background calls`;
    if (payer.status === "fault") {
      return { status: "fault", message: `${cause} fail.`, cure: `Log in to the client that makes them, or ${cure}.` };
    }
    // The client does not look at a cloud's keys until it calls.
    if (payer.message !== own.message || /^(?:AWS|GOOGLE)_/.test(lacking[0] ?? "")) {
      return { status: "warning", message: `${cause} go without. ${payer.message}.`, cure: `Accept that, or ${cure}.` };
    }
  }
  return undefined;
}

/** Whose model is called, if any, and a sentence on who pays for it. */
export async function findPayer(project: Project): Promise<{ agent?: BackendName; sentence: string }> {
  const model = findModel(project);
  if ("absent" in model) return { sentence: `There is no model, so sessions are kept raw. ${model.absent}` };
  const { name: agent, title, minVersion } = model.backend;
  const { version, payer } = await examineClient(project, model);
  if (!version) return { agent, sentence: `${model.program} does not run. Run cwm doctor.` };
  if (!payer) return { agent, sentence: `${title} ${version} is too old. Update it to ${minVersion} or later.` };
  return { agent, sentence: payer.cure ? `${payer.message} ${payer.cure}` : `${payer.message}.` };
}
