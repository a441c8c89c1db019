// Transcript lines for a shell command or an edit, as each agent writes them.
import { randomUUID } from "node:crypto";
import { assistantLine, codexItem, geminiReply, userLine } from "./transcript.ts";

export function claudeTool(name, input, content, more = {}) {
  const id = `toolu_${randomUUID()}`;
  return [
    assistantLine([{ type: "tool_use", id, name, input }]),
    userLine([{ type: "tool_result", tool_use_id: id, content, ...more }]),
  ];
}

export const claudeRun = (command, output = "", code = 0) =>
  claudeTool("Bash", { command }, code ? `Exit code ${code}\n${output}` : output, { is_error: code > 0 });
export const claudeEdit = (file_path) => claudeTool("Edit", { file_path }, "The file has been updated.");

export const codexRun = (command, output = "", code = 0) => [
  codexItem({
    type: "CommandExecution",
    id: randomUUID(),
    command: ["/bin/bash", "-lc", command],
    status: code ? "failed" : "completed",
    aggregated_output: output,
    exit_code: code,
  }),
];

export function geminiRun(command, output = "", code = 0) {
  const report = `<untrusted_context>\nOutput: ${output}\n${code ? `Exit Code: ${code}\n` : ""}Process Group PGID: 3\n</untrusted_context>`;
  const call = { id: randomUUID(), name: "run_shell_command", args: { command }, timestamp: new Date().toISOString() };
  const result = [{ functionResponse: { response: { output: report } } }];
  const record = geminiReply("", { toolCalls: [{ ...call, status: "scheduled" }] });
  return [record, { ...record, toolCalls: [{ ...call, status: "success", result }] }];
}
