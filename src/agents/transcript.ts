// Reading transcripts: what capture needs of an agent, in words that are the same for every agent.
import path from "node:path";
import { isRecord, readLines } from "../base/json.ts";
import type { Env } from "../base/process.ts";
import { clip } from "../base/text.ts";
import type { ToolCall } from "./tool-calls.ts";

/**
 * `user` and `command` are a person's words, and `plan` is one that they approved. `program` is the prompt of a
 * headless run. `commit` is a commit's message, and `edit` the path of a changed file.
 */
export type Role = "user" | "command" | "program" | "assistant" | "plan" | "commit" | "edit";

export type SessionFile = { session: string; transcript: string };

export type Message = {
  /** Unique within its session. The same in every reading, and in a fork's copy. */
  id: string;
  role: Role;
  text: string;
  /** In epoch milliseconds, and NaN where the transcript gives none. */
  at: number;
  /** The folder that a relative path starts from; empty where it is not known. */
  cwd: string;
  /** Set where the transcript gives each message's branch. Empty on a detached HEAD. */
  branch?: string;
  /** A program started this turn. */
  headless?: boolean;
  /** The person went back to before it. */
  rewound?: boolean;
  /** The agent took it over from another agent's session. */
  copied?: boolean;
  /** For a plan that opens a fresh context: the session in which it was made. */
  plannedIn?: SessionFile;
};

/** Where a reading stopped. Once `offset` is the file's size, nothing is new. A reader may add fields of its own. */
export type Position = { offset: number };

export type Dialogue = {
  /** In order. None after the position is missed, but earlier ones may come again. */
  messages: Message[];
  position: Position;
  /** Lines that are not JSON. */
  unreadable: number;
  /** A line that seems to be dialogue, in a form that the reader does not know. The position stays before it. */
  unknown?: unknown;
  /** The agent's name for the provider that last had it, where it has several. */
  provider?: string;
};

/** What a transcript's first lines say. */
export type Head = {
  session?: string;
  cwd?: string;
  subagent?: boolean;
  /** The branch that was checked out at its start. */
  started?: { branch: string; since: number };
  /** The session that it was forked from. */
  parent?: string;
  /** Another agent's session, of which it began as a copy. */
  original?: SessionFile;
};

export type TranscriptReader = {
  agent: string;
  /** Undefined where the file is not this agent's. */
  recognise(file: string): Head | undefined;
  /** The session's newest file. `given` is the path that a hook named, which may be empty, stale or wrong. */
  find(session: string, given: string, env: Env): string | undefined;
  /** At least the transcripts of the sessions that were launched in or below one of `roots`. */
  list(roots: string[], env: Env): string[];
  /** Where a file in an unknown format was launched, if its place says so. It may be one of `roots`. */
  folderOf?(file: string, roots: string[]): string | undefined;
  /** `from` is a position that this reader gave for this file. `ended` says that the agent has stopped. */
  read(file: string, from: Position | undefined, ended: boolean): Dialogue;
};

export type Said = Pick<Message, "role" | "text" | "plannedIn">;

const MAX_FORMAT_CHARS = 120;

/** The first line that is not blank: undefined where it is not JSON, and null where there is none. */
export function firstLine(file: string): unknown {
  for (const { value } of readLines(file, 0)) if (value !== null) return value;
  return null;
}

/** Claude Code names a transcript for its session. The path may be another system's. */
export function sessionAt(transcript: string | undefined): SessionFile | undefined {
  return transcript ? { session: path.win32.basename(transcript, ".jsonl"), transcript } : undefined;
}

/** Names a format by the fields of one of its lines, and gives away none of its text. */
export function describeFormat(line: unknown): string {
  if (!isRecord(line)) return "lines that are not JSON objects";
  const names = Object.keys(line).filter((name) => /^[\w$.-]{1,30}$/.test(name));
  const type = /^[\w.-]{1,30}$/.test(String(line.type ?? "")) ? `of type "${line.type}" ` : "";
  return clip(`lines ${type}with the fields ${names.join(", ")}`, MAX_FORMAT_CHARS);
}

/** A person's answers to the agent's questions, as one message. */
export function answered(pairs: [question: string, answer: string][]): Said {
  return { role: "user", text: pairs.map(([question, answer]) => `Asked "${question}": ${answer}`.trim()).join("\n") };
}

/** What a tool call adds to the dialogue if it works: the files that it changes, or else its commit's message. */
export function workOf({ command, edited }: Pick<ToolCall, "command" | "edited">): Said[] {
  if (edited.length > 0) return edited.map((text) => ({ role: "edit", text }));
  return [{ role: "commit", text: commitMessage(command) }];
}

/** The message of a `git commit` in a shell command; empty where there is none. */
export function commitMessage(command: string): string {
  const rest = /\bgit(?: -[cC] \S+)* commit\b([\s\S]*)/.exec(command)?.[1] ?? "";
  const heredoc = /^[^\n;&|]*<<-?\s*['"]?(\w+)['"]?\n([\s\S]*?)\n\s*\1\b/.exec(rest)?.[2];
  const own = /^(?:"(?:[^"\\]|\\[\s\S])*"|'[^']*'|[^"';&|\n])*/.exec(rest)?.[0] ?? "";
  const flags = own.matchAll(/\s(?:-[a-z]*m|--message)[ =]?(?:"((?:[^"\\]|\\[\s\S])*)"|'([^']*)')/g);
  const message = heredoc ?? [...flags].map((match) => match[1] ?? match[2]).join("\n\n");
  return message.replace(/^.*(?:Co-Authored-By:|Generated with \[?Claude).*$/gim, "").trim();
}

/** An id for the `index`th message of a line. It is safe in an entry's head; `fallback` stands in where `own` is not. */
export function messageId(own: unknown, fallback: () => string, index: number): string {
  const base = typeof own === "string" && /^[\w-]{1,80}$/.test(own) ? own : fallback();
  return index === 0 ? base : `${base}.${index}`;
}
