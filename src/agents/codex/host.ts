import path from "node:path";
import { type Fields, fieldsOf, stringOf } from "../../base/json.ts";
import { type Env, homeDir } from "../../base/process.ts";
import { type Attempt, attemptOf, attemptOfPatch } from "../attempt.ts";
import { type Hook, type Host, launch, type Moment, readCommonFields, writeCommonReply } from "../host.ts";
import { fileMoments, promptMoments, shellMoments } from "../moments.ts";
import { patchedFiles } from "../tool-calls.ts";

/** Codex takes four bytes for a token. Raising one hook's cap spares the user six more hooks to trust. */
const LIMIT_TOKENS = 50_000;
const CAP_BYTES = 4 * LIMIT_TOKENS;

export const codexHome = (env: Env): string => path.resolve(env.CODEX_HOME || path.join(homeDir(env), ".codex"));

function hook(event: string, job: string, options: Fields = {}): Hook {
  return { event, ...launch(`${job} --agent codex`), options: { timeout: 10, ...options } };
}

export const codexHost: Host = {
  name: "codex",
  title: "Codex CLI",
  provider: "OpenAI",
  cap: { size: CAP_BYTES, counts: "bytes" },
  hooks: [
    hook("SessionStart", "session-start", { additionalContextLimit: LIMIT_TOKENS }),
    hook("SubagentStart", "subagent-start", { additionalContextLimit: LIMIT_TOKENS }),
    hook("UserPromptSubmit", "moment"),
    { ...hook("PreToolUse", "guard"), matcher: "Bash|apply_patch" },
    { ...hook("PostToolUse", "moment"), matcher: "Bash|apply_patch" },
    hook("PreCompact", "pre-compact"),
    hook("SessionEnd", "session-end", { timeout: 3 }),
  ],
  settingsFiles: [path.join(".codex", "hooks.json")],
  readPayload(payload) {
    const facts = readCommonFields(payload);
    if (payload.hook_event_name === "PreToolUse") return { ...facts, attempt: readAttempt(payload, facts.cwd) };
    return { ...facts, moments: momentsOf(payload, facts.cwd) };
  },
  writeReply: writeCommonReply,
  shellVariable: "CODEX_THREAD_ID",
  commandFiles({ name, description, prose }, env) {
    const dir = path.join(codexHome(env), "skills", name);
    const skill = `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n${prose}`;
    return [
      [path.join(dir, "SKILL.md"), `${skill}\nARGUMENTS are the words that the user typed beside the skill's name.\n`],
      // Or else "compile the project" could make the model take up the skill of that name.
      [path.join(dir, "agents", "openai.yaml"), "policy:\n  allow_implicit_invocation: false\n"],
    ];
  },
  commandPrefix: "$",
  trustStep:
    "Start codex here, trust the folder, then type /hooks and trust each of cwm's hooks. Until then none runs.",
};

function readAttempt({ tool_name: tool, tool_input }: Fields, cwd: string): Attempt | undefined {
  const input = fieldsOf(tool_input);
  if (tool === "apply_patch") return attemptOfPatch(stringOf(input.command), cwd);
  return tool === "Bash" ? attemptOf(input, cwd) : undefined;
}

function momentsOf(payload: Fields, cwd: string): Moment[] {
  const command = stringOf(fieldsOf(payload.tool_input).command);
  if (!command) return promptMoments(stringOf(payload.prompt), cwd);
  // Codex tells a hook no exit code.
  if (payload.tool_name === "Bash")
    return shellMoments({ command, output: stringOf(payload.tool_response), failed: false }, cwd);
  return fileMoments(patchedFiles(command), cwd);
}
