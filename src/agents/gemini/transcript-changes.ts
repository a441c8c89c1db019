// A Gemini transcript is a log of changes to a list of records. This replays them.
import { type Fields, fieldsOf, stringOf } from "../../base/fields.ts";
import { hash } from "../../base/hash.ts";
import { readLines } from "../../base/json-lines.ts";
import type { Dialogue, Message } from "../transcript.ts";
import { listOf, messageId, type Said } from "../transcript-parts.ts";
import { isModelReply, isUnknownSpeech, saidIn, startsWithContext, textsOf } from "./transcript-speech.ts";

type ChatRecord = {
  id: string;
  at: number;
  said: Said[];
  /** A hash of its first text, by which a copy is known. */
  opening: string;
  isReply: boolean;
  /** Set on what a compaction wrote: the place of the record that it repeats, or else its own. */
  copyOf?: number;
  removed?: boolean;
  rewound?: boolean;
};
type Chat = {
  records: ChatRecord[];
  places: Map<string, number>;
  lastPrompt?: ChatRecord;
  contextLeadsPrompt: boolean;
};

/** `contextLeadsPrompt` shows a headless run: only there is a hook's text put before the prompt's own. */
export function readChat(file: string): { dialogue: Dialogue; contextLeadsPrompt: boolean } {
  const chat: Chat = { records: [], places: new Map(), contextLeadsPrompt: false };
  const dialogue: Dialogue = { messages: [], position: { offset: 0 }, unreadable: 0 };
  for (const { value, end } of readLines(file, 0)) {
    if (value === undefined) dialogue.unreadable++;
    else if (isUnknownSpeech(fieldsOf(value))) dialogue.unknown ??= value;
    else replay(chat, fieldsOf(value));
    if (dialogue.unknown === undefined) dialogue.position.offset = end;
  }
  const messages = chat.records.filter(({ copyOf }) => copyOf === undefined).flatMap(messagesOf);
  return { dialogue: { ...dialogue, messages }, contextLeadsPrompt: chat.contextLeadsPrompt };
}

function replay(chat: Chat, line: Fields): void {
  if (line.$rewindTo) rewind(chat, stringOf(line.$rewindTo));
  else if (line.$patch) markCopies(chat, listOf(fieldsOf(line.$patch).removeIds).map(stringOf));
  else if (line.id) put(chat, line);
}

/** A repeated id replaces its record. */
function put(chat: Chat, line: Fields): void {
  const id = stringOf(line.id);
  const place = chat.places.get(id) ?? chat.records.length;
  const record: ChatRecord = {
    ...chat.records[place],
    id,
    at: Date.parse(stringOf(line.timestamp)),
    said: saidIn(line),
    opening: hash(textsOf(line.content)[0] ?? ""),
    isReply: isModelReply(line),
  };
  if (line.displayContent && carriesOn(record, chat.lastPrompt)) record.said = [];
  if (line.type === "user" && record.said.length > 0) {
    chat.lastPrompt = record;
    chat.contextLeadsPrompt = startsWithContext(line);
  }
  chat.places.set(id, place);
  chat.records[place] = record;
}

/** When a hook or the client makes the agent go on, its words are shown as the person's last prompt again. */
function carriesOn(record: ChatRecord, prompt: ChatRecord | undefined): boolean {
  return prompt !== undefined && record.said[0]?.text === prompt.said[0]?.text && record.opening !== prompt.opening;
}

function rewind({ records, places }: Chat, id: string): void {
  const place = places.get(id) ?? records.length;
  for (const record of records.slice(records[place]?.copyOf ?? place)) record.rewound = true;
}

/**
 * A compaction, or `/chat resume`, appends the turns that it keeps under new ids and then removes the old ids. So it
 * leaves no reply of the model standing, which tells it from other patches. What it removes was still said, and stays.
 */
function markCopies({ records }: Chat, removeIds: string[]): void {
  const removed = new Set(removeIds);
  for (const record of records) record.removed ||= removed.has(record.id);
  const firstCopy = records.findLastIndex(({ id }) => removed.has(id)) + 1;
  if (firstCopy === 0 || records.some((record) => record.isReply && !record.removed && !record.rewound)) return;
  let originals = records.slice(0, firstCopy);
  for (const copy of records.slice(firstCopy).reverse()) {
    const place = copy.said.length > 0 ? originals.findLastIndex(({ opening }) => opening === copy.opening) : -1;
    copy.copyOf = originals[place] ? (originals[place].copyOf ?? place) : records.indexOf(copy);
    if (place >= 0) originals = originals.slice(0, place);
  }
}

function messagesOf({ id, at, said, rewound }: ChatRecord): Message[] {
  return said
    .map((each, index) => ({ ...each, id: messageId(id, () => hash(id), index), at, cwd: "", rewound }))
    .filter(({ text }) => text.trim() !== "");
}
