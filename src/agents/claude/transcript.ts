// Claude Code keeps `<config>/projects/<id of the launch folder>/<session>.jsonl`.
import path from "node:path";
import { isFile, listNames } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { type Fields, fieldsOf, type JsonLine, readLines, stringOf } from "../../base/json.ts";
import type { Env } from "../../base/process.ts";
import {
  type Dialogue,
  type Head,
  type Message,
  messageId,
  type Position,
  type TranscriptReader,
} from "../transcript.ts";
import { configDir, folderId } from "./settings.ts";
import {
  blocksOf,
  contentText,
  isHeadlessLine,
  isPrompt,
  isUnknownSpeech,
  mayHoldWords,
  typed,
  type Utterance,
  utterancesOf,
} from "./speech.ts";

const HEAD_LINES = 200;
const OWN_TYPE =
  /^(?:user|assistant|attachment|system|summary|queue-operation|file-history-snapshot|mode|last-prompt)$/;
const SESSION_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** Past this length the client ends a folder's id with a hash, which no subfolder's id shares. */
const ID_PREFIX_CHARS = 200;

export const claudeTranscripts: TranscriptReader = {
  agent: "claude",
  recognise,
  find,
  list,
  folderOf,
  read: readDialogue,
};

function recognise(file: string): Head | undefined {
  const name = path.basename(file, ".jsonl");
  const head: Head = { session: SESSION_ID.test(name) ? name : undefined, subagent: name.startsWith("agent-") };
  let isOwn = false;
  let left = HEAD_LINES;
  for (const { value } of readLines(file, 0)) {
    const { type, sessionId, cwd } = fieldsOf(value);
    isOwn ||= OWN_TYPE.test(stringOf(type));
    head.session ||= stringOf(sessionId) || undefined;
    head.cwd ||= stringOf(cwd) || undefined;
    if ((isOwn && head.session && head.cwd) || --left === 0) break;
  }
  return isOwn ? head : undefined;
}

function find(session: string, given: string, env: Env): string | undefined {
  const name = `${session}.jsonl`;
  if (path.basename(given) === name && isFile(given)) return given;
  return projectFolders(env)
    .map((folder) => path.join(folder, name))
    .find(isFile);
}

function list(roots: string[], env: Env): string[] {
  const prefixes = roots.map((root) => folderId(root).slice(0, ID_PREFIX_CHARS));
  const mayHold = (name: string): boolean =>
    name === env.CLAUDE_CODE_PROJECT_DIR_NAME || prefixes.some((prefix) => name.startsWith(prefix));
  return projectFolders(env)
    .filter((folder) => mayHold(path.basename(folder)))
    .flatMap((folder) => listNames(folder).map((name) => path.join(folder, name)))
    .filter((file) => file.endsWith(".jsonl"));
}

function folderOf(file: string, roots: string[]): string | undefined {
  return roots.find((root) => folderId(root) === path.basename(path.dirname(file)));
}

function projectFolders(env: Env): string[] {
  const projects = path.join(configDir(env), "projects");
  return listNames(projects).map((name) => path.join(projects, name));
}

// speech.ts reads one line. What follows settles what takes several.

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
  unknown?: JsonLine;
  /** The first line that may hold words. It shows an unknown format if no line at all `hasSpeech`. */
  stranger?: JsonLine;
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

function followSpeech(reading: Reading, line: JsonLine, fields: Fields): void {
  const spoken = utterancesOf(fields);
  const prompt = isPrompt(fields, spoken);
  const turn = placeLine(reading.turns, fields, prompt);
  if (prompt) reading.unknown = undefined;
  if (fields.type === "user" || fields.type === "assistant") reading.hasSpeech = true;
  else if (mayHoldWords(fields)) reading.stranger ??= line;
  if (typeof fields.gitBranch === "string") reading.setting.branch = fields.gitBranch.replace(/^HEAD$/, "");
  if (prompt || (fields.entrypoint && reading.setting.headless === undefined))
    reading.setting.headless = isHeadlessLine(fields);
  settleTypedAhead(reading, fields);
  const failed = blocksOf(fieldsOf(fields.message).content).filter((block) => block.is_error);
  reading.tried = reading.tried.filter(({ toolUse }) => !failed.some((block) => block.tool_use_id === toolUse));
  for (const each of foundIn(reading, line, turn, spoken)) {
    if (each.toolUse === undefined) reading.found.push(...reading.tried.splice(0), each);
    else reading.tried.push(each);
  }
}

/** The queue does not say who wrote an item: a scheduled prompt looks like a person's until its own line comes. */
function followQueue(reading: Reading, line: JsonLine, { operation, content }: Fields): void {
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
  const delivered = `${contentText(content)}\n${typed(content)[0]?.text ?? ""}`;
  reading.typedAhead = reading.typedAhead.filter(({ message }) => !delivered.includes(message.text));
}

function foundIn({ setting }: Reading, line: JsonLine, turn: Turn, spoken: Utterance[]): Found[] {
  const { uuid, timestamp, cwd } = fieldsOf(line.value);
  return spoken.map(({ toolUse, ...said }, index) => {
    const id = messageId(uuid, () => hash(`${stringOf(timestamp)} ${said.text}`), index);
    const message = { ...said, id, at: Date.parse(stringOf(timestamp)), cwd: stringOf(cwd), ...setting };
    return { message, turn, start: line.start, toolUse };
  });
}

// Each line names its parent, so a transcript is a tree. A prompt that shares its place with an earlier one is a rewind.

/** A prompt, with all that follows it up to the next. */
type Turn = { session?: unknown; before?: Turn; next?: Turn; rewound?: boolean; answered?: boolean };

type Turns = {
  /** The turn of each line so far, by its uuid. */
  ofLine: Map<string, Turn>;
  /** What comes before the first prompt that was read. */
  first: Turn;
  current: Turn;
  /** The uuid of the last line. */
  leaf?: string;
  /** A line came from somewhere other than the lines that were read. */
  leftTheTree: boolean;
};

/** `leaf` is the last line before the part that will be read. */
function startTurns(leaf: string | undefined): Turns {
  const first: Turn = {};
  return { ofLine: new Map(leaf ? [[leaf, first]] : []), first, current: first, leaf, leftTheTree: false };
}

/** Adds a line to the tree, and gives its turn. Where its place is in doubt it goes on the current turn, so nothing is lost. */
function placeLine(turns: Turns, line: Fields, isPrompt: boolean): Turn {
  const uuid = stringOf(line.uuid);
  if (!uuid || line.isSidechain) return turns.current;
  const known = turns.ofLine.get(uuid);
  if (known) return known;
  const parent = turns.ofLine.get(stringOf(line.parentUuid));
  if (parent) parent.answered = true;
  else if (line.parentUuid || isPrompt) turns.leftTheTree = true;
  // A rewind to the very start leaves the next prompt with no parent.
  const restarts = isPrompt && line.parentUuid === null && turns.current.answered;
  const place = parent ?? (restarts ? turns.first : turns.current);
  const turn = isPrompt ? startTurn(turns, place, line.sessionId) : place;
  if (!isReusedAsParent(line)) turns.ofLine.set(uuid, turn);
  turns.leaf = uuid;
  return turn;
}

function startTurn(turns: Turns, before: Turn, session: unknown): Turn {
  if (before.rewound) {
    // A branch that goes on was never left: the session is open in two terminals.
    for (let turn: Turn | undefined = before; turn?.rewound; turn = turn.before) turn.rewound = false;
  } else if (before.next?.session === session) {
    for (let turn = before.next; turn; turn = turn.next) turn.rewound = true;
  }
  turns.current = { session, before };
  before.next = turns.current;
  return turns.current;
}

/** Clients before 2.0 hang every local command of a session under one such line. */
function isReusedAsParent(line: Fields): boolean {
  return stringOf(fieldsOf(line.message).content).startsWith("Caveat: The messages below");
}
