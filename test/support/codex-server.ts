// The pinned Codex's app server, which is what its desktop app and its editor extensions drive.
import { spawn } from "node:child_process";
import readline from "node:readline";
import { findCodex } from "./paths.ts";
import { until } from "./world.ts";

/** Runs `use` with the server, and waits until that has left. `ask(method, params, awaited)` gives a request's result. */
export async function withCodexServer({ root, env }, use) {
  const child = spawn(findCodex(), ["app-server"], { cwd: root, env, stdio: ["pipe", "pipe", "ignore"] });
  const closed = new Promise((resolve) => child.on("close", resolve));
  const received = [];
  readline.createInterface(child.stdout).on("line", (line) => received.push(JSON.parse(line)));
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  let requests = 0;
  const ask = async (method, params, awaited = undefined) => {
    const [id, from] = [++requests, received.length];
    const find = (fits) => received.slice(from).find(fits);
    send({ id, method, params });
    await until(() => find((each) => each.id === id), method);
    const { result, error } = find((each) => each.id === id);
    if (error) throw new Error(`${method}: ${error.message}`);
    if (awaited) await until(() => find((each) => each.method === awaited), awaited);
    return result;
  };
  const say = (threadId, text) => ask("turn/start", { threadId, input: [{ type: "text", text }] }, "turn/completed");
  try {
    await ask("initialize", { clientInfo: { name: "test", version: "1" }, capabilities: { experimentalApi: true } });
    send({ method: "initialized" });
    return await use({ ask, say });
  } finally {
    child.stdin.end();
    await closed;
  }
}
