// Codex keeps `<home>/sessions/YYYY/MM/DD/rollout-<time>-<session>.jsonl`, with all projects mixed. When a person edits
// an earlier prompt, the session goes on in a new file, `…-<session>_<id>.jsonl`, which copies nothing.
import fs from "node:fs";
import path from "node:path";
import { fieldsOf, stringOf } from "../../base/fields.ts";
import { ifExists } from "../../base/files.ts";
import type { Env } from "../../base/process.ts";
import { homeDir } from "../claude/folders.ts";
import type { Dialogue, Head, Message, Position, TranscriptReader } from "../transcript.ts";
import { firstLine, isFile } from "../transcript-parts.ts";
import { readRollout } from "./transcript-items.ts";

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
  return beside.at(-1) ?? filesOf(session, foldersIn(homeOf(env))).at(-1);
}

function list(_roots: string[], env: Env): string[] {
  return rolloutsIn(foldersIn(homeOf(env)));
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

const homeOf = (env: Env): string => path.resolve(env.CODEX_HOME || path.join(homeDir(env), ".codex"));
const foldersIn = (home: string): string[] => FOLDERS.map((name) => path.join(home, name));

function foldersAround(file: string): string[] {
  const home = IN_HOME.exec(path.dirname(file))?.[1];
  return home ? foldersIn(home) : [path.dirname(file)];
}

/** It enters only the folders of years, months and days. */
function rolloutsIn(folders: string[]): string[] {
  return folders.flatMap((folder) =>
    (ifExists(() => fs.readdirSync(folder)) ?? []).flatMap((name) => {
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
