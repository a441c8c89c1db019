// Gemini keeps `<home>/tmp/<name of the launch folder>/chats/session-<time>-<start of the id>.jsonl`.
import fs from "node:fs";
import path from "node:path";
import { isFile, listNames, readIfThere } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { type Fields, fieldsOf, listOf, parseJson, readLines, stringOf } from "../../base/json.ts";
import type { Env } from "../../base/process.ts";
import { withoutMachines } from "../own-words.ts";
import {
  answered,
  type Dialogue,
  firstLine,
  type Head,
  type Message,
  messageId,
  type Said,
  type TranscriptReader,
  workOf,
} from "../transcript.ts";
import { outputOf, toCall } from "./calls.ts";
import { geminiHome } from "./host.ts";

export const geminiTranscripts: TranscriptReader = {
  agent: "gemini",
  recognise,
  find,
  list,
  folderOf: launchDirOf,
  read,
};

/** Names the launch folder, in the folder that Gemini keeps for it. */
const ROOT_MARKER = ".project_root";

function recognise(file: string): Head | undefined {
  const { sessionId, projectHash, kind } = fieldsOf(firstLine(file));
  if (typeof sessionId !== "string" || projectHash === undefined) return undefined;
  return { session: sessionId, cwd: launchDirOf(file), subagent: kind === "subagent" };
}

/** On a resume the hook is given a stub, which is later deleted. The session's real file is the largest. */
function find(session: string, given: string, env: Env): string | undefined {
  const largest = (files: string[]): string | undefined =>
    files
      .filter((file) => file.endsWith(`-${session.slice(0, 8)}.jsonl`) && recognise(file)?.session === session)
      .sort((a, b) => fs.statSync(a).size - fs.statSync(b).size)
      .at(-1);
  return (given ? largest(chatsIn(path.dirname(given))) : undefined) ?? largest(list([], env));
}

function list(_roots: string[], env: Env): string[] {
  const tmp = path.join(geminiHome(env), "tmp");
  return listNames(tmp).flatMap((name) => chatsIn(path.join(tmp, name, "chats")));
}

function chatsIn(dir: string): string[] {
  return listNames(dir)
    .filter((name) => /^session-.*\.jsonl?$/.test(name))
    .map((name) => path.join(dir, name));
}

const folderOf = (file: string): string => path.dirname(path.dirname(file));

function launchDirOf(file: string): string | undefined {
  const folder = folderOf(file);
  const marked = readIfThere(path.join(folder, ROOT_MARKER)).trim();
  if (marked) return marked;
  const { projects } = fieldsOf(parseJson(readIfThere(path.join(folder, "..", "..", "projects.json"))));
  return Object.entries(fieldsOf(projects)).find(([, name]) => name === path.basename(folder))?.[0];
}

/**
 * A transcript does not say who ran the agent, but the terminal's input history lies beside it. After `/clear` that
 * history keeps the old session's id, so a prompt's text counts too. A transcript that was copied elsewhere has none.
 */
function wasTyped(file: string, messages: Message[]): boolean {
  if (!isFile(path.join(folderOf(file), ROOT_MARKER))) return true;
  const { sessionId, startTime } = fieldsOf(firstLine(file));
  const prompts = new Set(messages.filter(({ role }) => role !== "assistant").map(({ text }) => text));
  return listOf(parseJson(readIfThere(path.join(folderOf(file), "logs.json"))))
    .map(fieldsOf)
    .filter(({ timestamp }) => stringOf(timestamp) >= stringOf(startTime))
    .some((typed) => typed.sessionId === sessionId || prompts.has(stringOf(typed.message).trim()));
}

// A Gemini transcript is a log of changes to a list of records. This replays them.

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
  /** It shows a headless run: only there is a hook's text put before the prompt's own. */
  contextLeadsPrompt: boolean;
};

/** A later line can change any earlier one, so the file is always read whole. */
function read(file: string): Dialogue {
  const chat: Chat = { records: [], places: new Map(), contextLeadsPrompt: false };
  const dialogue: Dialogue = { messages: [], position: { offset: 0 }, unreadable: 0 };
  for (const { value, end } of readLines(file, 0)) {
    if (value === undefined) dialogue.unreadable++;
    else if (isUnknownSpeech(fieldsOf(value))) dialogue.unknown ??= value;
    else replay(chat, fieldsOf(value));
    if (dialogue.unknown === undefined) dialogue.position.offset = end;
  }
  const messages = chat.records.filter(({ copyOf }) => copyOf === undefined).flatMap(messagesOf);
  const headless = chat.contextLeadsPrompt || !wasTyped(file, messages);
  const cwd = launchDirOf(file) ?? "";
  return { ...dialogue, messages: messages.map((message) => ({ ...message, cwd, headless })) };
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

// What one record of a Gemini transcript says.

const HOOK_CONTEXT = /<hook_context>[\s\S]*?<\/hook_context>/g;
const NOTHING: Said = { role: "assistant", text: "" };
const ATTACHED_FILES = /\n?--- Content from referenced files ---[\s\S]*/;
/** Typed while the agent was busy. */
const STEERING = /^User (?:steering update|hints):\s*<user_input>([\s\S]*)<\/user_input>/;
/** How the client's own messages start. Nothing else marks them. */
const CLIENT_OPENINGS = [
  /^<(?:session_context|state_snapshot|hook_context|background_output|scratchpad)>/,
  /^(?:System: |\[System[\]:]|### \[System Note|I ran the following shell command:\n)/,
  /^(?:Please continue\.$|User has manually exited Plan Mode\.|Plan approved\. Switching)/,
];

function textsOf(content: unknown): string[] {
  const parts = Array.isArray(content) ? content : [content];
  return parts.map((part) => (fieldsOf(part).thought ? "" : stringOf(fieldsOf(part).text ?? part))).filter(Boolean);
}

/** The client also writes in the model's name, but then gives parts and no model. */
function isModelReply({ type, content, model }: Fields): boolean {
  return type === "gemini" && (typeof content === "string" || model !== undefined);
}

/** Whether the line names a speaker, but not in the form that this file reads. */
function isUnknownSpeech({ id, type, role, content }: Fields): boolean {
  if (type === "user" || type === "gemini") return typeof id !== "string" || content === undefined;
  return [type, role].some((each) => /^(?:user|human|model|assistant)/i.test(stringOf(each)));
}

function startsWithContext({ content }: Fields): boolean {
  return /^<hook_context>[\s\S]*<\/hook_context>\s*\S/.test(textsOf(content)[0] ?? "");
}

/** A reply has one place for its text and one for each tool call, so that ids stay as the calls finish. */
function saidIn(line: Fields): Said[] {
  if (line.type === "user") return fromUserRole(line);
  if (!isModelReply(line)) return [];
  const text = textsOf(line.content).join("").trim();
  return [
    { role: "assistant", text },
    ...listOf(line.toolCalls).map((call) => fromToolCall(fieldsOf(call)) ?? NOTHING),
  ];
}

function fromUserRole({ content, displayContent }: Fields): Said[] {
  const [sent = ""] = textsOf(content);
  const steering = textsOf(content).flatMap((part) => STEERING.exec(part)?.[1] ?? []);
  if (steering.length > 0) return [{ role: "user", text: steering.join("\n").trim() }];
  const isToolResult = listOf(content).some((part) => fieldsOf(part).functionResponse);
  const opening = sent.replace(HOOK_CONTEXT, "").trim();
  if (isToolResult || CLIENT_OPENINGS.some((each) => each.test(opening))) return [];
  const shown = textsOf(displayContent ?? content).join("\n");
  const text = withoutMachines(shown.replace(ATTACHED_FILES, ""));
  // A slash command is shown as typed, and sent as the prompt that it stands for.
  const isCommand = text.startsWith("/") && !opening.startsWith("/");
  return text ? [{ role: isCommand ? "command" : "user", text }] : [];
}

function fromToolCall(fields: Fields): Said | undefined {
  const { name, args, status } = fields;
  if (status !== "success") return undefined;
  const call = toCall(fields, "");
  if (call) return call.outcome === "failed" ? undefined : workOf(call)[0];
  const output = outputOf(fields);
  if (name === "exit_plan_mode") {
    const feedback = /^Plan rejected\. User feedback: ([\s\S]*?)(?:\n\nThe plan is|$)/.exec(output)?.[1];
    return { role: "user", text: feedback ?? "" };
  }
  if (name !== "ask_user") return undefined;
  const questionAt = (index: string): string =>
    stringOf(fieldsOf(listOf(fieldsOf(args).questions)[Number(index)]).question);
  const answers = Object.entries(fieldsOf(fieldsOf(parseJson(output)).answers));
  return answered(answers.map(([index, answer]) => [questionAt(index), stringOf(answer)]));
}
