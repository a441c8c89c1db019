import path from "node:path";
import querystring from "node:querystring";
import { type Fields, fieldsOf, listOf, parseJson, readLines, stringOf } from "../../base/json.ts";
import { patchedFiles, startCall, type ToolCall } from "../tool-calls.ts";

const SHELL_TOOL = /^(?:exec_command|shell|shell_command|local_shell)$/;
const OUTCOMES: Record<string, ToolCall["outcome"]> = { completed: "ok", failed: "failed", declined: "refused" };

/** `open` has the calls whose result is to come, by the call's id, and `running` those that go on, by their process. */
type Reading = { cwd: string; hasItems: boolean; open: Map<unknown, ToolCall>; running: Map<string, ToolCall> };

/** The newer history has an item for each call. The older one has only what the model was sent. */
export function* codexCalls(file: string): Generator<ToolCall> {
  const reading: Reading = { cwd: "", hasItems: false, open: new Map(), running: new Map() };
  for (const { value } of readLines(file, 0)) {
    const { type, timestamp, payload } = fieldsOf(value);
    const fields = fieldsOf(payload);
    const item = fieldsOf(fields.item);
    if (type === "session_meta" || type === "turn_context") reading.cwd = stringOf(fields.cwd) || reading.cwd;
    reading.hasItems ||= /^(?:UserMessage|CommandExecution)$/.test(stringOf(item.type));
    // An item's own id is unique only within its session.
    const id = `${stringOf(item.id ?? fields.call_id)}-${stringOf(timestamp)}`;
    const blank = startCall({ id, at: Date.parse(stringOf(timestamp)), cwd: reading.cwd });
    const call = reading.hasItems ? fromItem(blank, item) : fromResponse(reading, blank, fields);
    if (call) yield call;
  }
  yield* new Set([...reading.open.values(), ...reading.running.values()]);
}

function fromItem(blank: ToolCall, item: Fields): ToolCall | undefined {
  const outcome = Number(item.exit_code) ? "failed" : (OUTCOMES[stringOf(item.status ?? "completed")] ?? "unknown");
  if (item.type === "FileChange") return { ...blank, outcome, edited: Object.keys(fieldsOf(item.changes)) };
  // What the person ran with `!` is not the agent's.
  if (item.type !== "CommandExecution" || item.source === "user_shell") return undefined;
  const cwd = querystring.unescape(stringOf(item.cwd).replace(/^file:\/\/(?:\/(?=\w:))?/, "")) || blank.cwd;
  const output = outcome === "refused" ? "" : stringOf(item.aggregated_output);
  return { ...blank, cwd, outcome, output, command: scriptOf(item.command) };
}

/** The words are often those that start a shell, as in `["bash", "-lc", "npm test"]`. */
function scriptOf(command: unknown): string {
  const words = listOf(command).map(stringOf);
  return stringOf(command) || (/^-(?:l?c|command)$/i.test(words.at(-2) ?? "") ? words.slice(-1) : words).join(" ");
}

function fromResponse(reading: Reading, blank: ToolCall, fields: Fields): ToolCall | undefined {
  const { name, call_id, input, output } = fields;
  const { cmd, command, workdir, session_id } = fieldsOf(parseJson(stringOf(fields.arguments)));
  const cwd = path.isAbsolute(stringOf(workdir)) ? stringOf(workdir) : path.join(blank.cwd, stringOf(workdir));
  const polled = name === "write_stdin" ? reading.running.get(String(session_id)) : undefined;
  if (SHELL_TOOL.test(stringOf(name))) reading.open.set(call_id, { ...blank, cwd, command: scriptOf(cmd ?? command) });
  if (name === "apply_patch") reading.open.set(call_id, { ...blank, edited: patchedFiles(stringOf(input)) });
  if (polled && reading.running.delete(String(session_id))) reading.open.set(call_id, polled);
  const call = output === undefined ? undefined : reading.open.get(call_id);
  if (!call) return undefined;
  reading.open.delete(call_id);
  return finish(reading, call, stringOf(output));
}

/** A report is a few lines of facts and then the output, or in the oldest clients JSON. */
function finish({ running }: Reading, call: ToolCall, report: string): ToolCall | undefined {
  const json = fieldsOf(parseJson(report));
  const [, facts = report, printed = stringOf(json.output)] = /^([\s\S]*?)^Output:\n?([\s\S]*)/m.exec(report) ?? [];
  const output = call.command ? call.output + printed : "";
  const process = /^Process running with session ID (\d+)/m.exec(facts)?.[1];
  if (process) {
    running.set(process, { ...call, output });
    return undefined;
  }
  const code =
    fieldsOf(json.metadata).exit_code ?? /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(facts)?.[1];
  if (code !== undefined) return { ...call, output, outcome: Number(code) === 0 ? "ok" : "failed" };
  return { ...call, output: "", outcome: /(?:rejected|aborted) by user/.test(facts) ? "refused" : "unknown" };
}
