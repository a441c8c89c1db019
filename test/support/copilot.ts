// The pinned Copilot CLI, offline, against a scripted API. It proves plumbing, never a model's judgement.
import path from "node:path";
import { serveJson, stringsIn } from "./loopback.ts";
import { findCopilot } from "./paths.ts";
import { run, writeFiles } from "./world.ts";

/**
 * Gives the world a Copilot home that trusts the project. `script.chat` takes a request (`{ text, body }`) and gives
 * `{ text }` or `{ tool, input }`.
 */
export async function useCopilot(world) {
  const requests = [];
  const script = { chat: () => ({ text: "Understood." }) };
  const url = await serveJson(async (_incoming, body, response) => {
    const request = { text: stringsIn(body.messages), body };
    requests.push(request);
    const chunk = JSON.stringify(chunkOf(await script.chat(request)));
    response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${chunk}\n\ndata: [DONE]\n\n`);
  });
  const home = path.join(world.home, ".copilot");
  writeFiles(home, { "config.json": JSON.stringify({ trustedFolders: [world.root] }) });
  Object.assign(world.env, {
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_MODEL: "scripted",
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    // It unpacks itself there, which is worth doing only once.
    XDG_CACHE_HOME: path.join(process.env.TEST_SCRATCH, "copilot-cache"),
  });
  return {
    home,
    script,
    requests,
    /** Runs the client, as in `copilot.run(["-p", "Hello"])`. Options: `cwd`, `env`. */
    run: (args, options = {}) =>
      run(findCopilot(), args, { cwd: world.root, ...options, env: { ...world.env, ...options.env } }),
  };
}

function chunkOf({ text, tool, input }) {
  const call = { index: 0, id: "call-1", type: "function", function: { name: tool, arguments: JSON.stringify(input) } };
  const delta = { role: "assistant", ...(tool ? { tool_calls: [call] } : { content: text }) };
  const choices = [{ index: 0, delta, finish_reason: tool ? "tool_calls" : "stop" }];
  return { id: "reply", object: "chat.completion.chunk", model: "scripted", choices };
}
