// What one transcript line says. New line types keep appearing, so this lists what it takes and leaves the rest.
import { type Fields, fieldsOf, isRecord, stringOf } from "../../base/json.ts";
import { setBlocksAside, withoutMachines } from "../own-words.ts";
import type { ToolCall } from "../tool-calls.ts";
import { answered, type Said, sessionAt, workOf } from "../transcript.ts";

/** `toolUse` is set on what counts only if that tool call does not fail. */
export type Utterance = Said & { toolUse?: string };

/** The prompt with which the client starts a fresh context on an approved plan. */
const PLAN_PROMPT =
  /^Implement the following plan:\s+([\s\S]*?)(?:\s*If you need specific details from before exiting plan mode[\s\S]*?)?(?:\s*User feedback on this plan: ([\s\S]*))?$/;
const PLANNED_IN = /before exiting plan mode.*transcript at: (.+\.jsonl)/;
/** Commands that steer the client and say nothing of the project. */
const HOUSEKEEPING =
  /^\/(?:clear|exit|quit|compact|model|resume|rewind|branch|plan|cost|context|status|config|help|login|logout)$/;
const NOT_SPEECH = new Set(["attachment", "system", "progress"]);
const SHELL_TOOL = /^(?:Bash|PowerShell)$/;
const EDIT_TOOL = /^(?:Edit|MultiEdit|Write|NotebookEdit)$/;

export function blocksOf(content: unknown): Fields[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? content.filter(isRecord) : [];
}

function textsOf(content: unknown): string[] {
  return blocksOf(content).flatMap((block) => (block.type === "text" ? [stringOf(block.text)] : []));
}

export const contentText = (content: unknown): string => textsOf(content).join("\n");

export function utterancesOf(line: Fields): Utterance[] {
  if (line.isSidechain || line.isMeta || line.isCompactSummary) return [];
  const spoken = line.type === "assistant" ? fromAssistant(line) : fromUserRole(line);
  return spoken.filter(({ text }) => text.trim() !== "");
}

/** Whether the line starts a turn, which is what a person can rewind to. */
export function isPrompt(line: Fields, spoken: Utterance[]): boolean {
  if (line.type !== "user" || spoken.length === 0) return false;
  return !blocksOf(fieldsOf(line.message).content).some((block) => block.type === "tool_result");
}

/** `claude -p`, the SDKs and the CI action. An editor's extension has an entry point of its own. */
export function isHeadlessLine({ entrypoint, origin }: Fields): boolean {
  return /^(?:sdk-|mcp$|claude-code-github-action$)/.test(stringOf(entrypoint)) && fieldsOf(origin).kind !== "human";
}

/** Whether the line seems to be dialogue, but not in the form that this file reads. A copy of a request has no parent. */
export function isUnknownSpeech({ type, role, message, parentUuid }: Fields): boolean {
  const { content } = fieldsOf(message);
  if (type === "user" || type === "assistant") return typeof content !== "string" && !Array.isArray(content);
  if (NOT_SPEECH.has(stringOf(type))) return false;
  const namesSpeaker = [type, role].some((each) => /^(?:user|human|assistant)/i.test(stringOf(each)));
  return namesSpeaker || (parentUuid !== undefined && message !== undefined);
}

/** A weaker sign than `isUnknownSpeech`. It counts only in a transcript that has no speech that this file reads. */
export function mayHoldWords(line: Fields): boolean {
  const hasWords = ["text", "content", "message", "parts", "payload", "data"].some((name) => line[name] !== undefined);
  return hasWords && !NOT_SPEECH.has(stringOf(line.type));
}

/** By the marks of newer clients. A line with none may still be the client's, which its text then shows. */
function isFromClient({ origin, promptSource, rowSource, sourceToolUseID }: Fields): boolean {
  if ((fieldsOf(origin).kind ?? "human") !== "human" || promptSource === "system") return true;
  return rowSource === "hook" || sourceToolUseID !== undefined;
}

function fromUserRole(line: Fields): Utterance[] {
  if (line.type === "attachment") {
    const attachment = fieldsOf(line.attachment);
    const { type, prompt, commandMode = "prompt", isMeta } = attachment;
    const isQueuedPrompt = type === "queued_command" && commandMode === "prompt" && !isMeta;
    return isQueuedPrompt && !isFromClient(attachment) ? typed(prompt) : [];
  }
  if (line.type !== "user") return [];
  const { content } = fieldsOf(line.message);
  const wasTyped = line.promptSource === "typed";
  const [, plan, feedback] = (!wasTyped && PLAN_PROMPT.exec(contentText(content))) || [];
  const plannedIn = plan ? sessionAt(PLANNED_IN.exec(contentText(content))?.[1]) : undefined;
  if (plan) return [{ role: "plan", text: stringOf(line.planContent) || plan, plannedIn }, ...typed(feedback)];
  if (isFromClient(line)) return [];
  return [...blocksOf(content).flatMap((block) => fromToolResult(line, block)), ...typed(content, wasTyped)];
}

/** A person's words, less all that the client adds. `wasTyped` says that the client vouches for the keyboard. */
export function typed(content: unknown, wasTyped = false): Utterance[] {
  const text = textsOf(content)
    .map((part) => withoutMachines(part, wasTyped))
    .filter(Boolean)
    .join("\n\n");
  const name = text.startsWith("<command-") && /<command-name>(.*?)<\/command-name>/.exec(text)?.[1];
  if (!name) return text && (wasTyped || setBlocksAside(text).own) ? [{ role: "user", text }] : [];
  const command = `${name} ${/<command-args>([\s\S]*)<\/command-args>/.exec(text)?.[1] ?? ""}`.trim();
  return HOUSEKEEPING.test(command) ? [] : [{ role: "command", text: command }];
}

function fromToolResult(line: Fields, block: Fields): Utterance[] {
  if (block.type !== "tool_result") return [];
  const output = contentText(block.content);
  if (line.userFeedback) return typed(line.userFeedback);
  if (block.is_error && output.startsWith("The user doesn't want to")) {
    return typed(/the user said:\s*([\s\S]*)/.exec(output)?.[1]);
  }
  const { answers, annotations, plan, questions } = fieldsOf(line.toolUseResult);
  if (output.startsWith("User has approved")) return [{ role: "plan", text: stringOf(plan) }];
  if (!questions && !/^(?:User has answered|Your questions have been)/.test(output)) return [];
  const notesOn = (question: string): string => stringOf(fieldsOf(fieldsOf(annotations)[question]).notes);
  const pairs = Object.entries(fieldsOf(answers));
  return [answered(pairs.map(([question, answer]) => [question, `${answer} ${notesOn(question)}`]))];
}

function fromAssistant(line: Fields): Utterance[] {
  const { model, content } = fieldsOf(line.message);
  if (line.isApiErrorMessage || model === "<synthetic>") return [];
  return blocksOf(content).flatMap((block): Utterance[] => {
    if (block.type === "text") return [{ role: "assistant", text: stringOf(block.text).trim() }];
    const use = toolUseOf(block);
    return use ? workOf(use).map((said) => ({ ...said, toolUse: use.id })) : [];
  });
}

/** Undefined for a block that neither runs a command nor edits a file. */
export function toolUseOf({ type, id, name, input }: Fields): Pick<ToolCall, "id" | "command" | "edited"> | undefined {
  if (type !== "tool_use") return undefined;
  const { command, file_path, notebook_path } = fieldsOf(input);
  if (SHELL_TOOL.test(stringOf(name))) return { id: stringOf(id), command: stringOf(command), edited: [] };
  const edited = [stringOf(file_path ?? notebook_path)];
  return EDIT_TOOL.test(stringOf(name)) ? { id: stringOf(id), command: "", edited } : undefined;
}
