// The dialogue in one of Codex's files. It is in the completed items; the `response_item` lines are what the model was
// sent, where AGENTS.md and our own hooks' text have the user's role.
import { type Fields, fieldsOf, stringOf } from "../../base/fields.ts";
import { hash } from "../../base/hash.ts";
import { type Line, parseLine, readLines } from "../../base/json-lines.ts";
import type { Dialogue, Message } from "../transcript.ts";
import { answered, commitMessage, firstLine, listOf, messageId, type Said } from "../transcript-parts.ts";

/** An ordinal counts a session's lines, across its files. */
export type Rollout = Dialogue & { messages: (Message & { ordinal: number })[]; firstOrdinal: number };

type Reading = {
  /** The questions that the agent has put, by their id. */
  questions: Map<string, string>;
  /** In a review, the prompt is the client's. */
  inReview: boolean;
  /** A program launched the session, and no person has resumed it. */
  headless: boolean;
  hasItems: boolean;
  /** The first line that would be dialogue, if no item should come. */
  unknown?: Line;
};

const INIT_PROMPT = "Generate a file named AGENTS.md that serves as a contributor guide";
const PLAN_PROMPT = /^A previous agent produced the plan below.*\s+([\s\S]*)/;
/** An editor puts its open files and selection first. */
const REQUEST_HEADING = /^#[\s\S]*^## My request for Codex:/m;

export function readRollout(file: string, offset: number): Rollout {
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

function saidIn(reading: Reading, line: Line): Said[] {
  const { type, payload } = fieldsOf(line.value);
  const fields = fieldsOf(payload);
  if (type === "event_msg" && fields.type === "item_completed") return fromItem(reading, fieldsOf(fields.item));
  if (
    fields.role === "assistant" ||
    /^(?:user|agent)_message$/.test(type === "event_msg" ? stringOf(fields.type) : "")
  ) {
    reading.unknown ??= line;
  }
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
    for (const { id, question } of listOf(fieldsOf(parseLine(stringOf(input))).questions).map(fieldsOf)) {
      questions.set(stringOf(id), stringOf(question));
    }
  }
  if (type !== "function_call_output" || questions.size === 0) return [];
  const { answers } = fieldsOf(parseLine(stringOf(output)));
  const pairs = [...questions].map(([id, question]): [string, string] => {
    return [
      question,
      listOf(fieldsOf(fieldsOf(answers)[id]).answers)
        .map(stringOf)
        .join("; "),
    ];
  });
  if (answers) questions.clear();
  return [answered(pairs.filter(([, answer]) => answer !== ""))];
}

function textOf(content: unknown): string {
  return listOf(content)
    .map((part) => stringOf(fieldsOf(part).text))
    .join("\n")
    .trim();
}
