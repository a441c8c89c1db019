// The dialogue of a Claude Code transcript. speech.ts reads one line; this file settles what takes several.

import { type Fields, fieldsOf, stringOf } from "../../base/fields.ts";
import { hash } from "../../base/hash.ts";
import { type Line, readLines } from "../../base/json-lines.ts";
import type { Dialogue, Message, Position } from "../transcript.ts";
import { messageId } from "../transcript-parts.ts";
import {
  blocksOf,
  isHeadless,
  isPrompt,
  isUnknownSpeech,
  mayHoldWords,
  textOf,
  typed,
  type Utterance,
  utterancesOf,
} from "./speech.ts";
import { placeLine, startTurns, type Turn, type Turns } from "./turns.ts";

/** `leaf` is the uuid of the last line that was read. */
type ClaudePosition = Position & { leaf?: string };
/** A message, with its turn and the offset of its line. */
type Found = { message: Message; turn: Turn; start: number; toolUse?: string };
/** `taken` says that the client has passed it to the agent in mid-turn. */
type TypedAhead = Found & { taken?: boolean };

type Reading = {
  found: Found[];
  /** Typed while the agent was busy. Most of it comes again as a line of its own, but on older clients not all. */
  typedAhead: TypedAhead[];
  /** Edits and commits whose result is still to come. */
  tried: Found[];
  turns: Turns;
  /** As the latest lines that say so give them. */
  setting: Pick<Message, "branch" | "headless">;
  unknown?: Line;
  /** The first line that may hold words. It shows an unknown format if no line at all `hasSpeech`. */
  stranger?: Line;
  hasSpeech?: boolean;
  unreadable: number;
  end: number;
};

/** Once the agent has `ended`, what the person typed ahead and the client never delivered counts too. */
export function readDialogue(file: string, from: ClaudePosition | undefined, ended: boolean): Dialogue {
  const offset = from?.offset ?? 0;
  let reading = readFrom(file, offset, from?.leaf);
  // The person may have gone back to before the position, and only the whole tree can tell.
  if (offset > 0 && reading.turns.leftTheTree) reading = readFrom(file, 0, undefined);
  const { found, tried, typedAhead, unreadable } = reading;
  const unknown = reading.unknown ?? (offset === 0 && !reading.hasSpeech ? reading.stranger : undefined);
  const messages = [...found, ...tried, ...typedAhead.filter(({ taken }) => taken || ended)]
    .filter(({ start, turn }) => start >= offset || turn.rewound)
    .map(({ message, turn }) => (turn.rewound ? { ...message, rewound: true } : message));
  const unsettled = [typedAhead[0], tried[0], unknown].map((each) => each?.start ?? Infinity);
  const position: ClaudePosition = { offset: Math.min(reading.end, ...unsettled), leaf: reading.turns.leaf };
  return { messages, position, unreadable, unknown: unknown?.value };
}

function readFrom(file: string, offset: number, leaf: string | undefined): Reading {
  const turns = startTurns(leaf);
  const reading: Reading = { found: [], typedAhead: [], tried: [], turns, setting: {}, unreadable: 0, end: offset };
  for (const line of readLines(file, offset)) {
    const fields = fieldsOf(line.value);
    if (line.value === undefined) reading.unreadable++;
    else if (isUnknownSpeech(fields)) reading.unknown ??= line;
    else if (fields.type === "queue-operation") followQueue(reading, line, fields);
    else followSpeech(reading, line, fields);
    reading.end = line.end;
  }
  return reading;
}

function followSpeech(reading: Reading, line: Line, fields: Fields): void {
  const spoken = utterancesOf(fields);
  const prompt = isPrompt(fields, spoken);
  const turn = placeLine(reading.turns, fields, prompt);
  if (prompt) reading.unknown = undefined;
  if (fields.type === "user" || fields.type === "assistant") reading.hasSpeech = true;
  else if (mayHoldWords(fields)) reading.stranger ??= line;
  if (typeof fields.gitBranch === "string") reading.setting.branch = fields.gitBranch.replace(/^HEAD$/, "");
  if (prompt || (fields.entrypoint && reading.setting.headless === undefined))
    reading.setting.headless = isHeadless(fields);
  settleTypedAhead(reading, fields);
  const failed = blocksOf(fieldsOf(fields.message).content).filter((block) => block.is_error);
  reading.tried = reading.tried.filter(({ toolUse }) => !failed.some((block) => block.tool_use_id === toolUse));
  for (const each of foundIn(reading, line, turn, spoken)) {
    if (each.toolUse === undefined) reading.found.push(...reading.tried.splice(0), each);
    else reading.tried.push(each);
  }
}

/** The queue does not say who wrote an item: a scheduled prompt looks like a person's until its own line comes. */
function followQueue(reading: Reading, line: Line, { operation, content }: Fields): void {
  const [item] = foundIn(reading, line, reading.turns.current, typed(content));
  const isCommand = /^[/!]\S/.test(item?.message.text ?? "");
  if (operation === "enqueue" && item && !isCommand) reading.typedAhead.push(item);
  if (operation === "popAll") reading.typedAhead = reading.typedAhead.filter(({ taken }) => taken);
  if (operation !== "remove") return;
  const removed = reading.typedAhead.find(
    ({ taken, message }) => !taken && (!content || message.text === item?.message.text),
  );
  if (removed) removed.taken = true;
}

/** An item that comes again is judged by its own line. One that the agent answers without such a line is the person's. */
function settleTypedAhead(reading: Reading, fields: Fields): void {
  if (reading.typedAhead.length === 0) return;
  if (fields.type === "assistant") {
    reading.found.push(...reading.typedAhead.filter(({ taken }) => taken));
    reading.typedAhead = reading.typedAhead.filter(({ taken }) => !taken);
    return;
  }
  const content = fieldsOf(fields.attachment).prompt ?? fieldsOf(fields.message).content;
  const delivered = `${textOf(content)}\n${typed(content)[0]?.text ?? ""}`;
  reading.typedAhead = reading.typedAhead.filter(({ message }) => !delivered.includes(message.text));
}

function foundIn({ setting }: Reading, line: Line, turn: Turn, spoken: Utterance[]): Found[] {
  const { uuid, timestamp, cwd } = fieldsOf(line.value);
  return spoken.map(({ role, text, toolUse }, index) => {
    const id = messageId(uuid, () => hash(`${stringOf(timestamp)} ${text}`), index);
    const message = { id, role, text, at: Date.parse(stringOf(timestamp)), cwd: stringOf(cwd), ...setting };
    return { message, turn, start: line.start, toolUse };
  });
}
