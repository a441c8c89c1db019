import path from "node:path";
import { listNames } from "../../base/files.ts";
import { type Fields, fieldsOf, readLines, stringOf } from "../../base/json.ts";
import { startCall, type ToolCall } from "../tool-calls.ts";
import { blocksOf, contentText, toolUseOf } from "./speech.ts";

const REFUSED = /^(?:Exit code \d+\n)?(?:The user doesn't want to|\[Request interrupted)/;
const NOT_RUN =
  /^(?:<tool_use_error>|Permission (?:to|for)|PreToolUse|Claude requested|Hook )|^.{0,200}requires? approval/;

/** The session's own calls, then those of each subagent that has a transcript of its own. */
export function* claudeCalls(file: string): Generator<ToolCall> {
  yield* callsIn(file);
  const folder = path.join(path.dirname(file), path.basename(file, ".jsonl"), "subagents");
  for (const name of listNames(folder)) if (name.endsWith(".jsonl")) yield* callsIn(path.join(folder, name));
}

function* callsIn(file: string): Generator<ToolCall> {
  const open = new Map<unknown, ToolCall>();
  for (const { value } of readLines(file, 0)) {
    const outer = fieldsOf(value);
    // Some clients wrap a subagent's lines in the session's own.
    const line = outer.type === "progress" ? fieldsOf(fieldsOf(outer.data).message) : outer;
    for (const block of blocksOf(fieldsOf(line.message).content)) {
      const use = toolUseOf(block);
      if (use)
        open.set(use.id, startCall({ ...use, at: Date.parse(stringOf(outer.timestamp)), cwd: stringOf(outer.cwd) }));
      const call = open.get(block.tool_use_id);
      if (!call) continue;
      open.delete(call.id);
      yield { ...call, ...resultOf(call, block, fieldsOf(line.toolUseResult)) };
    }
  }
  yield* open.values();
}

function resultOf({ command }: ToolCall, { content, is_error }: Fields, whole: Fields): Partial<ToolCall> {
  const text = contentText(content);
  if (whole.interrupted || (is_error && REFUSED.test(text))) return { outcome: "refused" };
  if (is_error ? NOT_RUN.test(text) : text.startsWith("Command running in background")) return { outcome: "unknown" };
  // Of a long output, the agent was shown only the start.
  const isCut = text.startsWith("<persisted-output>") && whole.stdout !== undefined;
  const output = isCut ? `${stringOf(whole.stdout)}\n${stringOf(whole.stderr)}` : text.replace(/^Exit code \d+\n?/, "");
  return { outcome: is_error ? "failed" : "ok", output: command ? output : "" };
}
