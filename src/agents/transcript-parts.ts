// What the readers of all agents' transcripts share.
import fs from "node:fs";
import { isRecord } from "../base/fields.ts";
import { readLines } from "../base/json-lines.ts";
import { clip } from "../base/text.ts";
import type { Message } from "./transcript.ts";

export type Said = Pick<Message, "role" | "text">;

const MAX_FORMAT_CHARS = 120;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

/** The first line that is not blank: undefined where it is not JSON, and null where there is none. */
export function firstLine(file: string): unknown {
  for (const { value } of readLines(file, 0)) if (value !== null) return value;
  return null;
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
