// What one transcript line says. New line types keep appearing, so this lists what it takes and leaves the rest.
import { type Fields, fieldsOf, isRecord, stringOf } from "../../base/fields.ts";

/** `user` and `command` are the human's words; `plan` is one that the human approved. */
export type Role = "user" | "command" | "assistant" | "plan" | "commit" | "edit";
/** `toolUse` is set on what counts only if that tool call does not fail. */
export type Utterance = { role: Role; text: string; toolUse?: string };

const CLIENT_TAGS =
  "system-reminder|local-command-[a-z]+|bash-[a-z]+|ide_[a-z_]+|task-notification|teammate-message|user-prompt-submit-hook";
const CLIENT_SPAN = new RegExp(`<(${CLIENT_TAGS})\\b[^>]*>[\\s\\S]*?</\\1>`, "g");
const CLIENT_TEXT = new RegExp(
  `^(?:<(?:${CLIENT_TAGS})\\b|\\[Request interrupted[^\\]]*\\]$|Warmup$|Caveat: The messages below|` +
    "This session is being continued from a previous conversation)",
);
/** Commands that steer the client and say nothing of the project. */
const HOUSEKEEPING = /^\/(?:clear|exit|quit|compact|model|resume|branch|cost|context|status|config|help|login|logout)$/;
const EDIT_TOOLS = new Set(["Edit", "MultiEdit", "Write", "NotebookEdit"]);

export function blocksOf(content: unknown): Fields[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? content.filter(isRecord) : [];
}

function textsOf(content: unknown): string[] {
  return blocksOf(content).flatMap((block) => (block.type === "text" ? [stringOf(block.text)] : []));
}

export function utterancesOf(line: Fields): Utterance[] {
  if (line.isSidechain || line.isMeta || line.isCompactSummary) return [];
  const spoken = line.type === "assistant" ? fromAssistant(line) : fromHuman(line);
  return spoken.filter(({ text }) => text.trim() !== "");
}

function isHuman(origin: unknown): boolean {
  return (fieldsOf(origin).kind ?? "human") === "human";
}

function fromHuman(line: Fields): Utterance[] {
  if (line.type === "attachment") {
    const { type, prompt, origin, commandMode = "prompt", isMeta } = fieldsOf(line.attachment);
    return type === "queued_command" && commandMode === "prompt" && isHuman(origin) && !isMeta ? typed(prompt) : [];
  }
  if (line.type !== "user" || !isHuman(line.origin)) return [];
  const { content } = fieldsOf(line.message);
  return [...blocksOf(content).flatMap((block) => fromToolResult(line, block)), ...typed(content)];
}

/** What the human typed, less all that the client wraps round it. */
export function typed(content: unknown): Utterance[] {
  const text = textsOf(content)
    .map((part) => part.replace(CLIENT_SPAN, "").trim())
    .filter((part) => part !== "" && !CLIENT_TEXT.test(part))
    .join("\n\n");
  const name = text.startsWith("<command-") && /<command-name>(.*?)<\/command-name>/.exec(text)?.[1];
  if (!name) return text ? [{ role: "user", text: text.replace(/<\/?pasted_content\b[^>]*>/g, "").trim() }] : [];
  const command = `${name} ${/<command-args>([\s\S]*)<\/command-args>/.exec(text)?.[1] ?? ""}`.trim();
  return HOUSEKEEPING.test(command) ? [] : [{ role: "command", text: command }];
}

function fromToolResult(line: Fields, block: Fields): Utterance[] {
  if (block.type !== "tool_result") return [];
  const output = textsOf(block.content).join("\n");
  if (line.userFeedback) return typed(line.userFeedback);
  if (block.is_error && output.startsWith("The user doesn't want to")) {
    return typed(/the user said:\s*([\s\S]*)/.exec(output)?.[1]);
  }
  const { answers, annotations, plan } = fieldsOf(line.toolUseResult);
  if (output.startsWith("User has approved")) return [{ role: "plan", text: stringOf(plan) }];
  if (!/^(?:User has answered|Your questions have been)/.test(output) && !fieldsOf(line.toolUseResult).questions)
    return [];
  const answered = Object.entries(fieldsOf(answers)).map(([question, answer]) => {
    return `Asked "${question}": ${answer} ${stringOf(fieldsOf(fieldsOf(annotations)[question]).notes)}`.trim();
  });
  return [{ role: "user", text: answered.join("\n") }];
}

function fromAssistant(line: Fields): Utterance[] {
  const { model, content } = fieldsOf(line.message);
  if (line.isApiErrorMessage || model === "<synthetic>") return [];
  return blocksOf(content).flatMap((block): Utterance[] => {
    if (block.type === "text") return [{ role: "assistant", text: stringOf(block.text).trim() }];
    if (block.type !== "tool_use") return [];
    const input = fieldsOf(block.input);
    const toolUse = stringOf(block.id);
    if (block.name === "Bash") return [{ role: "commit", text: commitMessage(stringOf(input.command)), toolUse }];
    if (!EDIT_TOOLS.has(stringOf(block.name))) return [];
    return [{ role: "edit", text: stringOf(input.file_path ?? input.notebook_path), toolUse }];
  });
}

function commitMessage(command: string): string {
  const rest = /\bgit(?: -[cC] \S+)* commit\b([\s\S]*)/.exec(command)?.[1] ?? "";
  const heredoc = /^[^\n;&|]*<<-?\s*['"]?(\w+)['"]?\n([\s\S]*?)\n\s*\1\b/.exec(rest)?.[2];
  const own = /^(?:"(?:[^"\\]|\\[\s\S])*"|'[^']*'|[^"';&|\n])*/.exec(rest)?.[0] ?? "";
  const flags = own.matchAll(/\s(?:-[a-z]*m|--message)[ =]?(?:"((?:[^"\\]|\\[\s\S])*)"|'([^']*)')/g);
  const message = heredoc ?? [...flags].map((match) => match[1] ?? match[2]).join("\n\n");
  return message.replace(/^.*(?:Co-Authored-By:|Generated with \[?Claude).*$/gim, "").trim();
}
