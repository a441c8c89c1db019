import path from "node:path";
import { type Fields, fieldsOf, listOf, parseJson, stringOf } from "../../base/fields.ts";
import { isFile, listNames } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { type JsonLine, readLines } from "../../base/json-lines.ts";
import type { Env } from "../../base/process.ts";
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
  type TranscriptReader,
} from "../transcript.ts";
import { codexHome } from "./host.ts";

const FOLDERS = ["sessions", "archived_sessions"];
const IN_HOME = /^(.*)[\\/](?:sessions[\\/]\d+[\\/]\d+[\\/]\d+|archived_sessions)$/;
const ID_CHARS = 36;

export const codexTranscripts: TranscriptReader = { agent: "codex", recognise, find, list, read };

function recognise(file: string): Head | undefined {
  const { type, payload } = fieldsOf(firstLine(file));
  if (type !== "session_meta") return undefined;
  const { id, cwd, thread_source, source, git, timestamp } = fieldsOf(payload);
  const branch = stringOf(fieldsOf(git).branch);
  return {
    session: stringOf(id) || undefined,
    cwd: stringOf(cwd) || undefined,
    subagent: thread_source === "subagent" || fieldsOf(source).subagent !== undefined,
    started: branch ? { branch, since: Date.parse(stringOf(timestamp)) || 0 } : undefined,
  };
}

function find(session: string, given: string, env: Env): string | undefined {
  const beside = isFile(given) ? filesOf(session, foldersAround(given)) : [];
  return beside.at(-1) ?? filesOf(session, foldersIn(codexHome(env))).at(-1);
}

function list(_roots: string[], env: Env): string[] {
  return rolloutsIn(foldersIn(codexHome(env)));
}

/** Reads on in the same file. In a new one it reads all the session's files, as each cuts the one before it short. */
function read(file: string, from: Position | undefined): Dialogue {
  const files = from ? [] : filesOf(recognise(file)?.session ?? "", foldersAround(file));
  const messages: (Message & { ordinal: number })[] = [];
  let own: Dialogue | undefined;
  for (const each of files.includes(file) ? files : [file]) {
    const rollout = readRollout(each, from?.offset ?? 0);
    for (const message of messages) message.rewound ||= message.ordinal >= rollout.firstOrdinal;
    for (const message of rollout.messages) messages.push(message);
    if (each === file) own = rollout;
  }
  return { position: { offset: 0 }, unreadable: 0, ...own, messages };
}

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

// The dialogue in one of Codex's files. It is in the completed items; the `response_item` lines are what the model was
// sent, where AGENTS.md and our own hooks' text have the user's role.

/** An ordinal counts a session's lines, across its files. */
type Rollout = Dialogue & { messages: (Message & { ordinal: number })[]; firstOrdinal: number };

type Reading = {
  /** The questions that the agent has put, by their id. */
  questions: Map<string, string>;
  /** In a review, the prompt is the client's. */
  inReview: boolean;
  /** A program launched the session, and no person has resumed it. */
  headless: boolean;
  hasItems: boolean;
  /** The first line that would be dialogue, if no item should come. */
  unknown?: JsonLine;
};

const INIT_PROMPT = "Generate a file named AGENTS.md that serves as a contributor guide";
const PLAN_PROMPT = /^A previous agent produced the plan below.*\s+([\s\S]*)/;
/** An editor puts its open files and selection first. */
const REQUEST_HEADING = /^#[\s\S]*^## My request for Codex:/m;

function readRollout(file: string, offset: number): Rollout {
  const first = fieldsOf(firstLine(file));
  const { id, cwd, source, history_base } = fieldsOf(first.payload);
  const byProgram = source === "exec" || source === "mcp";
  const reading: Reading = { questions: new Map(), inReview: false, headless: byProgram, hasItems: false };
  const firstOrdinal = Number(fieldsOf(history_base).end_ordinal_exclusive) || 0;
  const rollout: Rollout = { messages: [], position: { offset }, unreadable: 0, firstOrdinal };
  for (const line of readLines(file, offset)) {
    if (line.value === undefined) rollout.unreadable++;
    const { timestamp, ordinal, payload } = fieldsOf(line.value);
    const item = fieldsOf(fieldsOf(payload).item);
    if (item.type === "UserMessage") reading.headless = byProgram && !item.client_id;
    const spoken = saidIn(reading, line).filter(({ text }) => text.trim() !== "");
    for (const [index, said] of spoken.entries()) {
      // An assistant's item takes its id from the provider, which need not be unique.
      const own = item.type === "UserMessage" ? item.id : undefined;
      rollout.messages.push({
        ...said,
        id: messageId(own, () => hash(`${stringOf(id)} ${stringOf(timestamp)} ${Number(ordinal)} ${said.text}`), index),
        at: Date.parse(stringOf(timestamp)),
        cwd: stringOf(cwd),
        headless: reading.headless,
        ordinal: Number(ordinal),
      });
    }
    rollout.position.offset = line.end;
  }
  if (reading.hasItems || !reading.unknown) return rollout;
  return { ...rollout, position: { offset }, unknown: reading.unknown.value };
}

function saidIn(reading: Reading, line: JsonLine): Said[] {
  const { type, payload } = fieldsOf(line.value);
  const fields = fieldsOf(payload);
  if (type === "event_msg" && fields.type === "item_completed") return fromItem(reading, fieldsOf(fields.item));
  const isOldSpeech = type === "event_msg" && /^(?:user|agent)_message$/.test(stringOf(fields.type));
  if (fields.role === "assistant" || isOldSpeech) reading.unknown ??= line;
  return type === "response_item" ? fromQuestions(reading, fields) : [];
}

function fromItem(reading: Reading, item: Fields): Said[] {
  reading.hasItems ||= /^(?:UserMessage|AgentMessage|ContextCompaction)$/.test(stringOf(item.type));
  switch (item.type) {
    case "UserMessage":
      return reading.inReview ? [] : [fromPrompt(textOf(item.content))];
    case "AgentMessage":
      return [{ role: "assistant", text: textOf(item.content) }];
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
    case "EnteredReviewMode":
    case "ExitedReviewMode":
      reading.inReview = item.type === "EnteredReviewMode";
  }
  return [];
}

function fromPrompt(text: string): Said {
  if (text.startsWith(INIT_PROMPT)) return { role: "command", text: "/init" };
  const plan = PLAN_PROMPT.exec(text)?.[1];
  return plan ? { role: "plan", text: plan } : { role: "user", text: text.replace(REQUEST_HEADING, "").trim() };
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
