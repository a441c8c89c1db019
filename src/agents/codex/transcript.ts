import path from "node:path";
import { isFile, listNames, readIfThere } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { type Fields, fieldsOf, listOf, parseJson, readLines, stringOf } from "../../base/json.ts";
import type { Env } from "../../base/process.ts";
import { withoutMachines } from "../own-words.ts";
import {
  answered,
  commitMessage,
  type Dialogue,
  firstLine,
  type Head,
  type Message,
  messageId,
  type Position,
  type Said,
  type SessionFile,
  sessionAt,
  type TranscriptReader,
} from "../transcript.ts";
import { codexHome } from "./host.ts";

const FOLDERS = ["sessions", "archived_sessions"];
const IN_HOME = /^(.*)[\\/](?:sessions[\\/]\d+[\\/]\d+[\\/]\d+|archived_sessions)$/;
const ID_CHARS = 36;
const MAX_PLANNERS = 20;
/** Codex can import other agents' sessions. It lists the copies in this file, and numbers their turns so. */
const IMPORTS = "external_agent_session_imports.json";
const COPIED_TURN = "external-import-turn";

export const codexTranscripts: TranscriptReader = { agent: "codex", recognise, find, list, read };

function recognise(file: string): Head | undefined {
  const { type, payload } = fieldsOf(firstLine(file));
  if (type !== "session_meta") return undefined;
  const { id, cwd, thread_source, source, git, timestamp, forked_from_id } = fieldsOf(payload);
  const branch = stringOf(fieldsOf(git).branch);
  return {
    session: stringOf(id) || undefined,
    cwd: stringOf(cwd) || undefined,
    subagent: thread_source === "subagent" || fieldsOf(source).subagent !== undefined,
    started: branch ? { branch, since: Date.parse(stringOf(timestamp)) || 0 } : undefined,
    parent: stringOf(forked_from_id) || undefined,
    original: findOriginal(file, id),
  };
}

function findOriginal(file: string, id: unknown): Head["original"] {
  const home = IN_HOME.exec(path.dirname(file))?.[1] ?? path.dirname(file);
  const imports = readIfThere(path.join(home, IMPORTS));
  if (!imports.includes(`"${id}"`)) return undefined;
  const records = listOf(fieldsOf(parseJson(imports)).records).map(fieldsOf);
  return sessionAt(stringOf(records.find((record) => record.imported_thread_id === id)?.source_path));
}

function find(session: string, given: string, env: Env): string | undefined {
  const beside = isFile(given) ? filesOf(session, foldersAround(given)) : [];
  return beside.at(-1) ?? filesOf(session, foldersIn(codexHome(env))).at(-1);
}

function list(_roots: string[], env: Env): string[] {
  return rolloutsIn(foldersIn(codexHome(env)));
}

/** `older` says that the file had the older history. Codex may rewrite such a file, so no offset in it lasts. */
type CodexPosition = Position & { older?: boolean };

/** Reads on in the same file. In a new one it reads all the session's files, as each cuts the one before it short. */
function read(file: string, position: CodexPosition | undefined): Dialogue {
  const from = position?.older || isOlder(file) ? undefined : position;
  const files = from ? [] : filesOf(recognise(file)?.session ?? "", foldersAround(file));
  let messages: RolloutMessage[] = [];
  let own: Dialogue | undefined;
  for (const each of files.includes(file) ? files : [file]) {
    const rollout = readRollout(each, from?.offset ?? 0);
    for (const message of messages) message.rewound ||= message.ordinal >= rollout.firstOrdinal;
    messages = messages.concat(rollout.messages);
    if (each === file) own = rollout;
  }
  for (const plan of messages.filter(({ role }) => role === "plan")) plan.plannedIn = findPlanner(file, plan.text);
  const reached: CodexPosition = { offset: own?.position.offset ?? 0, older: isOlder(file) };
  return { unreadable: 0, ...own, position: reached, messages };
}

/** Codex does not say where a plan came from, so it is sought in the sessions that began last before this one. */
function findPlanner(file: string, plan: string): SessionFile | undefined {
  const began = (each: string): string => path.basename(each).slice(0, "rollout-2026-03-01T10-00-00".length);
  const earlier = rolloutsIn(foldersAround(file)).filter((each) => each !== file && began(each) <= began(file));
  const transcript = earlier
    .sort((a, b) => began(b).localeCompare(began(a)))
    .slice(0, MAX_PLANNERS)
    .find((each) => readRollout(each, 0).messages.some(({ role, text }) => role !== "plan" && text.includes(plan)));
  return transcript ? { session: recognise(transcript)?.session ?? "", transcript } : undefined;
}

const metaOf = (file: string): Fields => fieldsOf(fieldsOf(firstLine(file)).payload);
const isOlder = (file: string): boolean => metaOf(file).history_mode !== "paginated";

const foldersIn = (home: string): string[] => FOLDERS.map((name) => path.join(home, name));

function foldersAround(file: string): string[] {
  const home = IN_HOME.exec(path.dirname(file))?.[1];
  return home ? foldersIn(home) : [path.dirname(file)];
}

/** It enters only the folders of years, months and days. */
function rolloutsIn(folders: string[]): string[] {
  return folders.flatMap((folder) =>
    listNames(folder).flatMap((name) => {
      if (/^\d+$/.test(name)) return rolloutsIn([path.join(folder, name)]);
      return /^rollout-.*\.jsonl$/.test(name) ? [path.join(folder, name)] : [];
    }),
  );
}

/** Oldest first. The last id in a name grows with time, whereas the time in it is local. */
function filesOf(session: string, folders: string[]): string[] {
  const isFirst = (file: string): boolean => file.endsWith(`-${session}.jsonl`);
  const lastId = (file: string): string => path.basename(file, ".jsonl").slice(-ID_CHARS);
  const all = rolloutsIn(folders);
  const later = all.filter((file) => path.basename(file).includes(`-${session}_`));
  return [...all.filter(isFirst), ...later.sort((a, b) => lastId(a).localeCompare(lastId(b)))];
}

// The dialogue in one of Codex's files. It is in the completed items, or in the older history's events. The
// `response_item` lines are what the model was sent, where AGENTS.md and our own hooks' text have the user's role.

/** An ordinal counts a session's lines, across its files. */
type RolloutMessage = Message & { ordinal: number; opensTurn: boolean };
type Rollout = Omit<Dialogue, "messages"> & { messages: RolloutMessage[]; firstOrdinal: number };

type Reading = {
  session: string;
  cwd: string;
  /** The session in which its first words were said: itself, unless it is a fork or a copy. */
  family: string;
  launchedByProgram: boolean;
  /** The questions that the agent has put, by their id. */
  questions: Map<string, string>;
  /** In a review, the prompt is the client's. */
  inReview: boolean;
  /** As the latest `task_started` gave them. */
  turn: { id: string; byProgram: boolean };
  /** A program sent the latest prompt. */
  headless: boolean;
  /** The latest prompt has no id, or only the number that `codex migrate-rollouts` gave it. */
  numbered: boolean;
  /** How often each wording has come. */
  wordings: Map<string, number>;
  hasItems: boolean;
};

const REVIEW_MODE = /^(entered|exited)_?review_?mode$/i;
const INIT_PROMPT = "Generate a file named AGENTS.md that serves as a contributor guide";
const PLAN_PROMPT = /^A previous agent produced the plan below.*\s+([\s\S]*)/;
/** Newer clients put the plan in a file. */
const PLAN_FILE =
  /^Read the approved plan at (.+[\\/]attachments[\\/][\w-]+[\\/]approved-plan\.md) and implement it\.$/;
/** An editor puts its open files and selection first. */
const REQUEST_HEADING = /^#[\s\S]*^## My request for Codex:/m;
/** In a copy, the other agent's tool calls stand in its replies. */
const COPIED_TOOLS = /\[(external_agent_tool_(?:call|result))\b[\s\S]*?(?:\[\/\1\]|$)|<EXTERNAL SESSION IMPORTED>/g;

function startReading(file: string): Reading {
  const { source } = metaOf(file);
  const { session = "", cwd = "", parent, original } = recognise(file) ?? {};
  const launchedByProgram = source === "exec" || source === "mcp";
  return {
    session,
    cwd,
    family: original?.session ?? parent ?? session,
    launchedByProgram,
    questions: new Map(),
    inReview: false,
    turn: { id: "", byProgram: false },
    headless: launchedByProgram,
    numbered: false,
    wordings: new Map(),
    hasItems: false,
  };
}

function readRollout(file: string, offset: number): Rollout {
  const { history_base, model_provider } = metaOf(file);
  const reading = startReading(file);
  const firstOrdinal = Number(fieldsOf(history_base).end_ordinal_exclusive) || 0;
  const provider = stringOf(model_provider);
  const rollout: Rollout = { messages: [], position: { offset }, unreadable: 0, firstOrdinal, provider };
  let firstReply: unknown;
  for (const { value, end } of readLines(file, offset)) {
    if (value === undefined) rollout.unreadable++;
    const { type, role, num_turns, thread_settings } = fieldsOf(fieldsOf(value).payload);
    if (type === "thread_rolled_back") rollBack(rollout.messages, Number(num_turns));
    if (thread_settings) rollout.provider = stringOf(fieldsOf(thread_settings).model_provider_id);
    if (role === "assistant") firstReply ??= value;
    rollout.messages.push(...messagesIn(reading, fieldsOf(value)));
    // An answer is known only by its question, so the position waits before one that is open.
    if (reading.questions.size === 0) rollout.position.offset = end;
  }
  // A reply with no item beside it is in a form that this file does not read.
  return reading.hasItems || !firstReply ? rollout : { ...rollout, position: { offset }, unknown: firstReply };
}

function messagesIn(reading: Reading, { type, timestamp, ordinal, payload }: Fields): RolloutMessage[] {
  const item = type === "event_msg" ? itemOf(fieldsOf(payload)) : {};
  followTurns(reading, fieldsOf(payload), item);
  const spoken = type === "response_item" ? fromQuestions(reading, fieldsOf(payload)) : fromItem(reading, item);
  const opensTurn = item.type === "UserMessage";
  const idOf = (said: Said, index: number): string => {
    if (reading.numbered) return idByWording(reading, said);
    // An assistant's item takes its id from the provider, which need not be unique.
    const byPlace = (): string => hash(`${reading.session} ${stringOf(timestamp)} ${Number(ordinal)} ${said.text}`);
    return messageId(opensTurn ? item.id : undefined, byPlace, index);
  };
  return spoken
    .filter(({ text }) => text.trim() !== "")
    .map((said, index) => ({
      ...said,
      id: idOf(said, index),
      at: Date.parse(stringOf(timestamp)),
      cwd: reading.cwd,
      headless: reading.headless,
      copied: reading.turn.id.startsWith(COPIED_TURN),
      ordinal: Number(ordinal),
      opensTurn,
    }));
}

/** An event of the older history, as the item that Codex's own migration makes of it. */
function itemOf(event: Fields): Fields {
  const content = [{ text: event.message }];
  switch (event.type) {
    case "item_completed":
      return fieldsOf(event.item);
    case "user_message":
      return { ...event, type: "UserMessage", content };
    case "agent_message":
      return { type: "AgentMessage", content };
    case "patch_apply_end":
      return { type: "FileChange", changes: event.changes, status: event.success ? "completed" : "failed" };
    default:
      return {};
  }
}

function followTurns(reading: Reading, event: Fields, item: Fields): void {
  if (event.type === "task_started") {
    reading.questions.clear();
    reading.turn = { id: stringOf(event.turn_id), byProgram: fieldsOf(event.turn_attribution).turn_trigger === "exec" };
  }
  const [, review] = REVIEW_MODE.exec(stringOf(item.type ?? event.type)) ?? [];
  if (review) reading.inReview = /entered/i.test(review);
  if (item.type !== "UserMessage") return;
  reading.headless = reading.turn.byProgram || (reading.launchedByProgram && !item.client_id);
  reading.numbered = /^(?:item-\d+)?$/.test(stringOf(item.id));
}

/** A fork gives its copies new times, and the migration gives them new numbers. Only a turn's id and the words last. */
function idByWording({ turn, family, wordings }: Reading, { role, text }: Said): string {
  const wording = hash(`${turn.id.length === ID_CHARS ? turn.id : family} ${role} ${text}`);
  wordings.set(wording, (wordings.get(wording) ?? 0) + 1);
  return hash(`${wording} ${wordings.get(wording)}`);
}

/** How the older history records an edit of an earlier prompt. */
function rollBack(messages: RolloutMessage[], turns: number): void {
  let left = turns;
  for (const message of messages.toReversed().filter(({ rewound }) => !rewound)) {
    if (!(left > 0)) return;
    message.rewound = true;
    if (message.opensTurn) left--;
  }
}

function fromItem(reading: Reading, item: Fields): Said[] {
  reading.hasItems ||= /^(?:UserMessage|AgentMessage|ContextCompaction)$/.test(stringOf(item.type));
  switch (item.type) {
    case "UserMessage":
      return reading.inReview ? [] : [fromPrompt(textOf(item.content))];
    case "AgentMessage":
      return [{ role: "assistant", text: textOf(item.content).replace(COPIED_TOOLS, "").trim() }];
    case "Plan":
      return [{ role: "assistant", text: stringOf(item.text) }];
    case "FileChange":
      return item.status === "completed"
        ? Object.keys(fieldsOf(item.changes)).map((text) => ({ role: "edit", text }))
        : [];
    case "CommandExecution":
      return item.exit_code === 0
        ? [{ role: "commit", text: commitMessage(listOf(item.command).map(stringOf).join(" ")) }]
        : [];
  }
  return [];
}

function fromPrompt(text: string): Said {
  if (text.startsWith(INIT_PROMPT)) return { role: "command", text: "/init" };
  const planFile = PLAN_FILE.exec(text)?.[1];
  const plan = planFile ? readIfThere(planFile).trim() : PLAN_PROMPT.exec(text)?.[1];
  if (plan !== undefined) return { role: "plan", text: plan };
  return { role: "user", text: withoutMachines(text.replace(REQUEST_HEADING, "")) };
}

/** A person's answers are in no item, but only in the result of the tool that asked. */
function fromQuestions({ questions }: Reading, { type, name, arguments: input, output }: Fields): Said[] {
  if (type === "function_call" && name === "request_user_input") {
    for (const { id, question } of listOf(fieldsOf(parseJson(stringOf(input))).questions).map(fieldsOf)) {
      questions.set(stringOf(id), stringOf(question));
    }
  }
  if (type !== "function_call_output" || questions.size === 0) return [];
  const { answers } = fieldsOf(parseJson(stringOf(output)));
  const answerTo = (id: string): unknown[] => listOf(fieldsOf(fieldsOf(answers)[id]).answers);
  const pairs = [...questions].map(([id, question]): [string, string] => [question, answerTo(id).join("; ")]);
  if (answers) questions.clear();
  return [answered(pairs.filter(([, answer]) => answer !== ""))];
}

function textOf(content: unknown): string {
  return listOf(content)
    .map((part) => stringOf(fieldsOf(part).text))
    .join("\n")
    .trim();
}
