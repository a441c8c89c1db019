import { fieldsOf, stringOf } from "../../base/fields.ts";
import { hash } from "../../base/hash.ts";
import { type Line, readLines } from "../../base/json-lines.ts";
import { blocksOf, type Role, typed, type Utterance, utterancesOf } from "./speech.ts";

/** `id` is the line's uuid, which a fork keeps. `at` is in epoch milliseconds, and NaN where the line gives none. */
export type Message = { id: string; role: Role; text: string; at: number; cwd: string };
/** Updated as the reading goes. A later read from `offset` may repeat messages, but misses none. */
export type Progress = { offset: number; unreadable: number };
type Held = Message & { start: number; toolUse?: string };

/**
 * Streams the dialogue of a transcript from `progress.offset` on. With `ended`, what the user typed ahead and the
 * client never delivered counts too.
 */
export function* readDialogue(file: string, progress: Progress, ended: boolean): Generator<Message> {
  /** Typed while the agent was busy. Most of it comes again as a line of its own, but on older clients not all. */
  let typedAhead: Held[] = [];
  /** Edits and commits whose result is still to come. */
  let tried: Held[] = [];
  let absorbed: string | undefined;
  for (const line of readLines(file, progress.offset)) {
    if (line.value === undefined) progress.unreadable++;
    const fields = fieldsOf(line.value);
    if (fields.type === "queue-operation") {
      const [message] = messagesOf(line, typed(fields.content));
      if (fields.operation === "enqueue" && message && !/^[/!]\S/.test(message.text)) typedAhead.push(message);
      if (fields.operation === "popAll") typedAhead = [];
      if (fields.operation === "remove" && !fields.commandUuid) {
        const index = message ? typedAhead.findIndex(({ text }) => text === message.text) : 0;
        const removed = index < 0 ? [] : typedAhead.splice(index, 1);
        absorbed = removed[0]?.text;
        yield* removed;
      }
    }
    const failed = blocksOf(fieldsOf(fields.message).content).filter((block) => block.is_error);
    tried = tried.filter(({ toolUse }) => !failed.some((block) => block.tool_use_id === toolUse));
    for (const message of messagesOf(line, utterancesOf(fields))) {
      if (message.role === "user") typedAhead = typedAhead.filter(({ text }) => !message.text.includes(text));
      if (message.toolUse !== undefined) tried.push(message);
      else if (fields.type !== "attachment" || message.text !== absorbed) yield* [...tried.splice(0), message];
    }
    progress.offset = Math.min(line.end, typedAhead[0]?.start ?? Infinity, tried[0]?.start ?? Infinity);
  }
  yield* tried;
  if (ended) yield* typedAhead;
}

function messagesOf(line: Line, spoken: Utterance[]): Held[] {
  const { uuid, timestamp, cwd } = fieldsOf(line.value);
  return spoken.map(({ role, text, toolUse }, index) => {
    const base = /^[\w-]{1,80}$/.test(stringOf(uuid)) ? stringOf(uuid) : hash(`${timestamp} ${text}`);
    const id = index === 0 ? base : `${base}.${index}`;
    return { id, role, text, at: Date.parse(stringOf(timestamp)), cwd: stringOf(cwd), start: line.start, toolUse };
  });
}
