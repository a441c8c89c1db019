import path from "node:path";
import { type Fields, fieldsOf, listOf, readLines, stringOf } from "../../base/json.ts";
import { startCall, type ToolCall } from "../tool-calls.ts";

const EDIT_TOOL = /^(?:replace|write_file)$/;
const OUTCOMES: Record<string, ToolCall["outcome"]> = { success: "ok", error: "unknown", cancelled: "refused" };

/** A record is written again as each of its calls finishes, and a compaction copies it. */
export function* geminiCalls(file: string, launchDir: string): Generator<ToolCall> {
  const given = new Set<string>();
  for (const { value } of readLines(file, 0)) {
    for (const fields of listOf(fieldsOf(value).toolCalls).map(fieldsOf)) {
      const call = toCall(fields, launchDir);
      if (!call || given.has(call.id)) continue;
      given.add(call.id);
      yield call;
    }
  }
}

/** What the client tells the model of a shell command. */
export function readShellReport(report: string): { output: string; failed: boolean } {
  const framing = /<\/?untrusted_context>|^Output: (?:\(empty\))?|^(?:Exit Code|Process Group PGID): .*/gm;
  return { output: report.replace(framing, ""), failed: /^Exit Code: [1-9]/m.test(report) };
}

export function outputOf({ result }: Fields): string {
  const response = fieldsOf(fieldsOf(fieldsOf(listOf(result)[0]).functionResponse).response);
  return stringOf(response.output ?? response.error);
}

export function toCall(fields: Fields, launchDir: string): ToolCall | undefined {
  const { id, name, args, status, timestamp } = fields;
  const outcome = OUTCOMES[stringOf(status)];
  if (!outcome) return undefined;
  const { command, file_path, dir_path, is_background } = fieldsOf(args);
  const cwd = path.isAbsolute(stringOf(dir_path)) ? stringOf(dir_path) : path.join(launchDir, stringOf(dir_path));
  const call = startCall({ id: stringOf(id), at: Date.parse(stringOf(timestamp)), cwd, outcome });
  if (EDIT_TOOL.test(stringOf(name))) return { ...call, edited: [stringOf(file_path)] };
  if (name !== "run_shell_command") return undefined;
  const { output, failed } = readShellReport(outputOf(fields));
  const ran = { ...call, command: stringOf(command) };
  if (failed) return { ...ran, output, outcome: "failed" };
  if (is_background) return { ...ran, outcome: "unknown" };
  return outcome === "ok" ? { ...ran, output } : ran;
}
