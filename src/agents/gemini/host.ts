import path from "node:path";
import { type Fields, fieldsOf, stringOf } from "../../base/json.ts";
import { type Env, homeDir } from "../../base/process.ts";
import { attemptOf } from "../attempt.ts";
import { type Hook, type Host, launch, type Moment, readCommonFields, writeCommonReply } from "../host.ts";
import { fileMoments, promptMoments, shellMoments } from "../moments.ts";
import { readShellReport } from "./calls.ts";

const TIMEOUT_MS = 10_000;
const GUARDED_TOOL = /^(replace|write_file|run_shell_command)$/;

export const geminiHome = (env: Env): string => path.join(env.GEMINI_CLI_HOME || homeDir(env), ".gemini");

function hook(event: string, job: string, matcher?: string): Hook {
  return { event, ...launch(`${job} --agent gemini`), matcher, options: { name: `cwm-${job}`, timeout: TIMEOUT_MS } };
}

export const geminiHost: Host = {
  name: "gemini",
  title: "Gemini CLI",
  provider: "Google",
  cap: { size: 200_000, counts: "units" },
  hooks: [
    hook("SessionStart", "session-start"),
    hook("BeforeAgent", "moment"),
    hook("BeforeTool", "guard", GUARDED_TOOL.source),
    hook("AfterTool", "moment", "^(read_file|replace|write_file|run_shell_command)$"),
    // With the trigger "auto" it fires before every request, whether anything is compacted or not.
    hook("PreCompress", "pre-compact", "manual"),
    hook("SessionEnd", "session-end"),
  ],
  settingsFiles: [path.join(".gemini", "settings.json")],
  comments: true,
  readPayload(payload) {
    const facts = readCommonFields(payload);
    if (payload.hook_event_name !== "BeforeTool") return { ...facts, moments: momentsOf(payload, facts.cwd) };
    const isGuarded = GUARDED_TOOL.test(stringOf(payload.tool_name));
    return isGuarded ? { ...facts, attempt: attemptOf(fieldsOf(payload.tool_input), facts.cwd) } : facts;
  },
  writeReply: ({ denial, ...reply }, event) =>
    denial ? { decision: "deny", reason: denial, systemMessage: reply.message } : writeCommonReply(reply, event),
  shellVariable: "GEMINI_CLI",
  // What SessionStart gives is lost on a resume and on /clear, and under -p it keeps any slash command from running.
  // The signs are of a compaction and a rewind. With their quotes bare, none can stand inside a message's text.
  lossSigns: ['"text":"<state_snapshot>', '"removeIds":[', '{"$rewindTo"'],
  commandFiles({ name, description, prose }, env) {
    const file = path.join(geminiHome(env), "commands", `${name}.toml`);
    const prompt = `${prose}\nARGUMENTS: {{args}}\n`.replace(/\\|"""/g, "\\$&");
    return [[file, `description = ${JSON.stringify(description)}\nprompt = """\n${prompt}"""\n`]];
  },
  commandPrefix: "/",
  trustStep: "Start gemini here and trust the folder. It runs the hooks only when it is started at the project's root.",
};

function momentsOf(payload: Fields, cwd: string): Moment[] {
  if (typeof payload.prompt === "string") return promptMoments(typedPart(payload.prompt), cwd);
  const input = fieldsOf(payload.tool_input);
  if (payload.tool_name !== "run_shell_command") return fileMoments([stringOf(input.file_path)], cwd);
  const report = stringOf(fieldsOf(payload.tool_response).llmContent);
  const run = { command: stringOf(input.command), ...readShellReport(report) };
  return shellMoments(run, path.resolve(cwd, stringOf(input.dir_path)));
}

/** The client puts other hooks' text before the prompt, and the text of each file that it mentions after it. */
function typedPart(prompt: string): string {
  const [typed = ""] = prompt
    .replace(/^<hook_context>[\s\S]*?<\/hook_context>/, "")
    .split("\n--- Content from referenced files ---");
  return typed.trim();
}
