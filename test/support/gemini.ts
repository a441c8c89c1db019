// The pinned Gemini CLI against a scripted API. It proves plumbing, never a model's judgement.
import path from "node:path";
import { sendJson, serveJson, stringsIn } from "./loopback.ts";
import { GEMINI } from "./paths.ts";
import { run, writeFiles } from "./world.ts";

const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  tools: { useRipgrep: false },
  // A named model saves the call that would choose one.
  model: { name: "gemini-3.8-flash" },
};

/**
 * Gives the world a Gemini home, and trusts the project. `script.chat` takes a request (`{ kind, text, body }`) and
 * gives `{ text }` or `{ tool, input }`; a large `tokens` beside them brings on a compaction. `script.side` answers
 * the client's own calls, such as the one for a compaction's summary.
 */
export async function useGemini(world) {
  const requests = [];
  const script = {
    chat: () => ({ text: "Understood." }),
    side: () => ({ text: "<state_snapshot>Work goes on.</state_snapshot>" }),
  };
  const url = await serveJson(async ({ url: address }, body, response) => {
    if (address.includes(":countTokens")) return sendJson(response, 200, { totalTokens: 100 });
    const kind = address.includes(":streamGenerateContent") ? "chat" : "side";
    const request = { kind, text: stringsIn(body.contents), body };
    requests.push(request);
    const result = resultOf(await script[kind](request));
    if (kind === "side") return sendJson(response, 200, result);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${JSON.stringify(result)}\n\n`);
  });
  const home = path.join(world.home, ".gemini");
  writeFiles(home, { "settings.json": JSON.stringify(SETTINGS) });
  Object.assign(world.env, {
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: "made-up-key",
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    // Or else it starts itself a second time, with more memory.
    GEMINI_CLI_NO_RELAUNCH: "true",
  });
  return {
    home,
    script,
    requests,
    of: (kind) => requests.filter((request) => request.kind === kind),
    /** Adds to the user's settings. */
    configure({ security, ...more }) {
      const settings = { ...SETTINGS, ...more, security: { ...SETTINGS.security, ...security } };
      writeFiles(home, { "settings.json": JSON.stringify(settings) });
    },
    /** Runs the client, as in `gemini.run(["-p", "Hello", "--yolo"])`. Options: `cwd`, `env`, `input`. */
    run: (args, options = {}) =>
      run(process.execPath, [GEMINI, ...args], { cwd: world.root, ...options, env: { ...world.env, ...options.env } }),
  };
}

function resultOf({ text, tool, input, tokens = 100 }) {
  const part = tool ? { functionCall: { name: tool, args: input } } : { text };
  return {
    candidates: [{ index: 0, finishReason: "STOP", content: { role: "model", parts: [part] } }],
    usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 20, totalTokenCount: tokens + 20 },
  };
}
