// One call to the model through the user's own `claude`, with no tools, hooks, memory or saved session.
import { type ChildProcess, spawn } from "node:child_process";
import { normalizeSpawnCommand } from "tinyexec";
import type { Env } from "../../base/process.ts";
import { type Reply, readReply } from "./reply.ts";

export type Call = {
  program: string;
  /** A folder with nothing for the client to load. */
  dir: string;
  env: Env;
  model: string;
  systemFile: string;
  prompt: string;
  schema: object;
  timeoutSeconds: number;
};

const ISOLATION = {
  CLAUDE_CODE_SAFE_MODE: "1",
  // Without this, `@path` in a prompt is replaced by that file, from anywhere on disk.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  // Our hooks leave at once under this, should a client run them in spite of the flags.
  CWM_IN_MODEL_CALL: "1",
};
const SESSION_BOUND =
  /^CLAUDE(?:CODE|_PID|_PROJECT_DIR|_ENV_FILE|_PLUGIN_.*|_CODE_(?:SESSION_ID|ENTRYPOINT|SSE_PORT|MESSAGING_.*|CHILD_.*))$/;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const MAX_OUTPUT_CHARS = 4_000_000;

export function callClaude(call: Call): Promise<Reply> {
  const inherited = Object.entries(call.env).filter(([name]) => !SESSION_BOUND.test(name));
  const { command, args, options } = normalizeSpawnCommand(
    call.program,
    [
      ...["-p", "--setting-sources", "user", "--settings", JSON.stringify({ disableAllHooks: true, env: ISOLATION })],
      ...["--strict-mcp-config", "--disable-slash-commands", "--tools", "", "--no-session-persistence"],
      ...["--model", call.model, "--max-turns", "3", "--output-format", "json"],
      ...["--system-prompt-file", call.systemFile, "--json-schema", JSON.stringify(call.schema)],
    ],
    {
      cwd: call.dir,
      env: { CLAUDE_CODE_MAX_RETRIES: "2", ...Object.fromEntries(inherited), ...ISOLATION },
      // A process group of its own, so that the deadline ends its children too.
      detached: process.platform !== "win32",
      windowsHide: true,
    },
  );
  return supervise(spawn(command, args, options), call);
}

function supervise(child: ChildProcess, call: Call): Promise<Reply> {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text: string) => {
      if (output[name].length < MAX_OUTPUT_CHARS) output[name] += text;
    });
  }
  // A client that fails at once closes its input; its output says why.
  child.stdin?.on("error", () => {}).end(call.prompt);

  return new Promise((resolve) => {
    const interrupt = (signal: NodeJS.Signals): void => {
      fail("The call was interrupted.");
      process.kill(process.pid, signal);
    };
    const finish = (reply: Reply): void => {
      clearTimeout(deadline);
      for (const signal of SIGNALS) process.off(signal, interrupt);
      resolve(reply);
    };
    const fail = (cause: string, timedOut = false): void => {
      killTree(child);
      for (const stream of child.stdio) stream?.destroy();
      finish({ kind: "outage", cause, timedOut, tokens: 0, costUsd: 0 });
    };
    const late = `claude timed out after ${call.timeoutSeconds} s (CWM_MODEL_TIMEOUT_SECONDS) and was ended.`;
    const deadline = setTimeout(fail, call.timeoutSeconds * 1000, late, true);
    for (const signal of SIGNALS) process.on(signal, interrupt);
    child.on("error", (error) => fail(`${call.program} could not be started: ${error.message}.`));
    child.on("exit", () => killTree(child));
    child.on("close", (code) => finish(readReply(output.stdout, output.stderr, code)));
  });
}

function killTree({ pid, exitCode }: ChildProcess): void {
  if (pid === undefined) return;
  if (process.platform === "win32") {
    if (exitCode === null) spawn("taskkill", ["/pid", String(pid), "/T", "/F"], { windowsHide: true });
    return;
  }
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // The group has already gone.
  }
}
