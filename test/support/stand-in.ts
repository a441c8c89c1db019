// A stand-in for `claude` in cwm's own model calls, where the client is not what a test is about. It costs
// milliseconds where the client costs half a second. It imitates success alone: a call whose scripted reply is a
// failure, prose or a hang goes to the real client, as does one with another key or address.
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { shellQuote } from "../../src/project/command.ts";
import { CLIENT_DIR, findClient } from "./paths.ts";

export const API_KEY = "made-up-key";

const { dependencies } = JSON.parse(fs.readFileSync(path.join(CLIENT_DIR, "package.json"), "utf8"));
const LOGIN = { loggedIn: true, authMethod: "api_key", apiProvider: "firstParty", apiKeySource: "ANTHROPIC_API_KEY" };

/** It sends the number of its arguments, the arguments and the prompt, each ended by a zero byte. */
const scriptFor = (api, port) => `#!/usr/bin/env bash
real=${shellQuote(findClient())}
[ "$ANTHROPIC_API_KEY $ANTHROPIC_BASE_URL" = "${API_KEY} ${api.url}" ] || exec "$real" "$@"
case " $* " in
  *" --json-schema "*) ;;
  " --version ") echo "${dependencies["@anthropic-ai/claude-code"]} (Claude Code)"; exit ;;
  *" auth status ") echo '${JSON.stringify(LOGIN)}'; exit ;;
  *) exec "$real" "$@" ;;
esac
prompt=$(cat; echo .)
exec 4<>/dev/tcp/127.0.0.1/${port} || exit
printf '%s\\0' $# "$@" "\${prompt%.}" >&4
result=$(cat <&4)
[ -n "$result" ] || exec "$real" "$@" < <(printf %s "\${prompt%.}")
printf '%s\\n' "$result"
`;

/** Writes the program into `dir`. Its requests reach the API's script without a `body` or `headers`. */
export async function startStandIn(api, dir) {
  const server = net.createServer((socket) => {
    let received = "";
    socket.on("error", () => {});
    socket.setEncoding("utf8").on("data", async (text) => {
      received += text;
      const [size, ...fields] = received.split("\0").slice(0, -1);
      if (fields.length > Number(size)) socket.end(await answer(api, fields.slice(0, -1), fields.at(-1)));
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const program = path.join(dir, "light-claude");
  fs.writeFileSync(program, scriptFor(api, server.address().port), { mode: 0o755 });
  return { program, close: () => void server.close() };
}

async function answer(api, args, text) {
  const flag = (name) => args[args.indexOf(name) + 1];
  const system = fs.readFileSync(flag("--system-prompt-file"), "utf8");
  const output = await api.answerStandIn({ schema: JSON.parse(flag("--json-schema")), system, text });
  const usage = { input_tokens: 100, output_tokens: 20 };
  return output ? JSON.stringify({ type: "result", structured_output: output, usage, total_cost_usd: 0.0006 }) : "";
}
