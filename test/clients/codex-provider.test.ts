// A session that the real Codex held with another provider than its usual one.
import fs from "node:fs";
import { expect, test } from "vitest";
import { useCodex } from "../support/codex.ts";
import { findCodex } from "../support/paths.ts";
import { createWorld } from "../support/world.ts";

const FACT = "FACT: the merger closes in May";

/** Two scripted providers. `table` declares the second, under the name "gateway". */
async function createTwoProviders(env = { CWM_BACKEND: "codex" }) {
  const all = { CWM_CODEX_BIN: findCodex(), CWM_COMPILE_AFTER_HOUR: "0", ...env };
  const world = await createWorld({ init: ["--agent", "codex"], env: all });
  const gateway = await useCodex(world);
  const codex = await useCodex(world);
  await codex.trustHooks();
  const table = `[model_providers.gateway]\nname = "gateway"\nbase_url = "${gateway.url}/v1"\n`;
  const talk = async (...args) => {
    await codex.run(["exec", ...args]);
    await world.waitForWorker();
  };
  const setProfile = (text) => world.write({ "work.config.toml": text }, codex.home);
  return { world, codex, gateway, table, talk, setProfile };
}

test.each(["codex", "auto"])("with the back end %s, a profile's session stays with its provider", async (backend) => {
  const { world, codex, gateway, table, talk, setProfile } = await createTwoProviders({ CWM_BACKEND: backend });
  const server = `[mcp_servers.tool]\ncommand = "sh"\nargs = ["-c", "exit"]\n`;
  setProfile(`model_provider = "gateway"\nmodel = "company-model"\n${table}${server}`);
  await talk("-p", "work", FACT);
  expect(gateway.requests.map(({ kind }) => kind)).toEqual(["chat", "flush", "compile"]);
  expect(gateway.of("flush")[0].body.model).toBe("company-model");
  expect([...codex.requests, ...world.api.requests]).toEqual([]);
  expect(world.read("knowledge/concepts/facts.md")).toContain("the merger closes in May");

  await talk("FACT: the sale is in June");
  expect(gateway.requests).toHaveLength(3);
  expect(world.read("knowledge/concepts/facts.md")).toContain("the sale is in June");
});

test("a session that is resumed under a profile goes to the provider that had it last", async () => {
  const { codex, gateway, table, talk, setProfile } = await createTwoProviders();
  setProfile(`model_provider = "gateway"\n${table}`);
  await talk("Hello");
  await talk("-p", "work", "resume", "--last", FACT);
  const holders = (kind) => [codex, gateway].map((api) => api.of(kind).some(({ text }) => text.includes(FACT)));
  expect(holders("chat")).toContain(true);
  expect(holders("flush")).toEqual(holders("chat"));
});

test("with a provider that no profile chooses it waits, holds up no other, and status says why", async () => {
  const { world, codex, gateway, table, talk, setProfile } = await createTwoProviders();
  fs.appendFileSync(`${codex.home}/config.toml`, table);
  await talk("-c", "model_provider=gateway", FACT);
  await talk("FACT: the sale is in June");
  expect(JSON.stringify(codex.requests)).not.toContain("merger");
  expect(world.logs()).toContain("the sale is in June");
  expect((await world.cwm(["status"])).stdout).toMatch(/Nothing is sent.*"gateway"/);

  setProfile('model_provider = "gateway"\n');
  await world.json(["flush"]);
  expect(gateway.of("flush")[0].text).toContain(FACT);
});

test("where a profile gives the usual provider another address, nothing is sent", async () => {
  const { world, codex, gateway, talk, setProfile } = await createTwoProviders();
  setProfile(`[model_providers.scripted]\nbase_url = "${gateway.url}/v1"\n`);
  await talk("-p", "work", FACT);
  expect(gateway.of("chat")).toHaveLength(1);
  expect(codex.requests).toEqual([]);
  expect((await world.cwm(["status"])).stdout).toMatch(/Nothing is sent.*"work"/);
});
