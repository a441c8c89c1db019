// Reading transcripts: what capture needs of an agent, in words that are the same for every agent.
import type { Env } from "../base/process.ts";

/**
 * `user` and `command` are a person's words, and `plan` is one that they approved. `program` is the prompt of a
 * headless run. `commit` is a commit's message, and `edit` the path of a changed file.
 */
export type Role = "user" | "command" | "program" | "assistant" | "plan" | "commit" | "edit";

export type Message = {
  /** The same in every reading, and in a fork's copy. */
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
};

/** What a transcript's first lines say. `started` is the branch that was checked out then. */
export type Head = { session?: string; cwd?: string; subagent?: boolean; started?: { branch: string; since: number } };

export type TranscriptReader = {
  agent: string;
  /** Undefined where the file is not this agent's. */
  recognise(file: string): Head | undefined;
  /** The session's newest file. `given` is the path that a hook named, which may be empty, stale or wrong. */
  find(session: string, given: string, env: Env): string | undefined;
  /** At least the transcripts of the sessions that were launched in or below one of `roots`. */
  list(roots: string[], env: Env): string[];
  /** `from` is a position that this reader gave for this file. `ended` says that the agent has stopped. */
  read(file: string, from: Position | undefined, ended: boolean): Dialogue;
};
