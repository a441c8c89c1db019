// What one record of a Gemini transcript says.
import { type Fields, fieldsOf, stringOf } from "../../base/fields.ts";
import { parseLine } from "../../base/json-lines.ts";
import { answered, commitMessage, listOf, type Said } from "../transcript-parts.ts";

const HOOK_CONTEXT = /<hook_context>[\s\S]*?<\/hook_context>/g;
const ATTACHED_FILES = /\n?--- Content from referenced files ---[\s\S]*/;
/** Typed while the agent was busy. */
const STEERING = /^User (?:steering update|hints):\s*<user_input>([\s\S]*)<\/user_input>/;
/** How the client's own messages start. Nothing else marks them. */
const CLIENT_OPENINGS = [
  /^<(?:session_context|state_snapshot|hook_context|background_output|scratchpad)>/,
  /^(?:System: |\[System[\]:]|### \[System Note|I ran the following shell command:\n)/,
  /^(?:Please continue\.$|User has manually exited Plan Mode\.|Plan approved\. Switching)/,
];
const EDIT_TOOLS = new Set(["replace", "write_file"]);

export function textsOf(content: unknown): string[] {
  const parts = Array.isArray(content) ? content : [content];
  return parts.map((part) => (fieldsOf(part).thought ? "" : stringOf(fieldsOf(part).text ?? part))).filter(Boolean);
}

/** The client also writes in the model's name, but then gives parts and no model. */
export function isModelReply({ type, content, model }: Fields): boolean {
  return type === "gemini" && (typeof content === "string" || model !== undefined);
}

/** Whether the line names a speaker, but not in the form that this file reads. */
export function isUnknownSpeech({ id, type, role, content }: Fields): boolean {
  if (type === "user" || type === "gemini") return typeof id !== "string" || content === undefined;
  return [type, role].some((each) => /^(?:user|human|model|assistant)/i.test(stringOf(each)));
}

export function startsWithContext({ content }: Fields): boolean {
  return /^<hook_context>[\s\S]*<\/hook_context>\s*\S/.test(textsOf(content)[0] ?? "");
}

/** A reply has one place for its text and one for each tool call, so that ids stay as the calls finish. */
export function saidIn(line: Fields): Said[] {
  if (line.type === "user") return fromUserRole(line);
  if (!isModelReply(line)) return [];
  const text = textsOf(line.content).join("").trim();
  return [{ role: "assistant", text }, ...listOf(line.toolCalls).map((call) => fromToolCall(fieldsOf(call)))];
}

function fromUserRole({ content, displayContent }: Fields): Said[] {
  const [sent = ""] = textsOf(content);
  const steering = textsOf(content).flatMap((part) => STEERING.exec(part)?.[1] ?? []);
  if (steering.length > 0) return [{ role: "user", text: steering.join("\n").trim() }];
  const isToolResult = listOf(content).some((part) => fieldsOf(part).functionResponse);
  const opening = sent.replace(HOOK_CONTEXT, "").trim();
  if (isToolResult || CLIENT_OPENINGS.some((each) => each.test(opening))) return [];
  const shown = textsOf(displayContent ?? content).join("\n");
  const text = shown.replace(HOOK_CONTEXT, "").replace(ATTACHED_FILES, "").trim();
  // A slash command is shown as typed, and sent as the prompt that it stands for.
  const isCommand = text.startsWith("/") && !opening.startsWith("/");
  return text ? [{ role: isCommand ? "command" : "user", text }] : [];
}

function fromToolCall({ name, args, status, result }: Fields): Said {
  const nothing: Said = { role: "assistant", text: "" };
  if (status !== "success") return nothing;
  const { file_path, command, questions } = fieldsOf(args);
  const { response } = fieldsOf(fieldsOf(listOf(result)[0]).functionResponse);
  const output = stringOf(fieldsOf(response).output);
  if (EDIT_TOOLS.has(stringOf(name))) return { role: "edit", text: stringOf(file_path) };
  if (name === "run_shell_command" && !/^Exit Code: [^0]/m.test(output)) {
    return { role: "commit", text: commitMessage(stringOf(command)) };
  }
  if (name === "exit_plan_mode") {
    return {
      role: "user",
      text: /^Plan rejected\. User feedback: ([\s\S]*?)(?:\n\nThe plan is|$)/.exec(output)?.[1] ?? "",
    };
  }
  if (name !== "ask_user") return nothing;
  const questionAt = (index: string): string => stringOf(fieldsOf(listOf(questions)[Number(index)]).question);
  const answers = Object.entries(fieldsOf(fieldsOf(parseLine(output)).answers));
  return answered(answers.map(([index, answer]) => [questionAt(index), stringOf(answer)]));
}
