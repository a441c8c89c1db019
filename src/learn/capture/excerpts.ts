// Turns the messages of a transcript into excerpts: private spans out, secrets out, then cut to size.

import path from "node:path";
import { setBlocksAside } from "../../agents/own-words.ts";
import { findTranscript, readWhole, recognise } from "../../agents/table.ts";
import type { Head, Message, Said, SessionFile } from "../../agents/transcript.ts";
import { isInside, relativePath } from "../../base/files.ts";
import { chunkBySize, tally } from "../../base/lists.ts";
import type { Env } from "../../base/process.ts";
import { stripControls } from "../../base/text.ts";
import { HOUR_MS, localDate } from "../../base/time.ts";
import type { Project } from "../../project/project.ts";
import { cutPrivate, dropPrivate } from "../../redact/private-spans.ts";
import { redactAll } from "../../redact/redact.ts";
import { COMMON_WORDS } from "../../text/words.ts";
import { listPrivate } from "./privacy.ts";
import { listSessions, quietFor } from "./session-records.ts";

const MAX_EXCERPT_CHARS = 60_000;
/** What a message's frame adds to the request. */
const FRAME_CHARS = 50;
/** A pause this long, across midnight, starts a new excerpt, so that each day's work is filed under that day. */
const NIGHT_MS = 4 * HOUR_MS;
const MIN_BOILERPLATE_TIMES = 3;
const MIN_BOILERPLATE_CHARS = 40;
const BINARY = "[binary data]";

/** A message that counts towards CWM_MIN_TURNS_*. */
export function isTurn({ role }: Pick<Message, "role">): boolean {
  return role === "user" || role === "program" || role === "assistant" || role === "plan";
}

/**
 * `roots` are the folders that an edited file's path may be given from; edits outside them are left out. `spans` are the
 * private spans of the whole session.
 */
export async function cleanMessages<T extends Message>(
  messages: T[],
  roots: string[],
  spans: string[] = [],
): Promise<T[]> {
  const withoutEchoes = echoRemover(spans);
  const texts = messages.map(({ role, text, cwd }, index) => {
    if (role !== "edit") return withoutEchoes(openText(text));
    const file = path.resolve(cwd || (roots[0] ?? ""), text);
    const root = roots.find((dir) => isInside(dir, file));
    const shown = root && text !== messages[index - 1]?.text ? relativePath(root, file) : "";
    return withoutEchoes(shown) === shown ? shown : "";
  });
  // Redaction comes before splitting, which could cut a secret in two.
  const redacted = await redactAll(texts);
  const bySpeaker = speakerSplitter(redacted.filter((_, index) => messages[index]?.role === "user"));
  return messages.flatMap((message, index) =>
    bySpeaker({ ...message, text: redacted[index]?.trim() ?? "" })
      .flatMap(({ role, text }) => split(text).map((piece) => ({ role, text: piece })))
      .map((piece, n) => ({ ...message, ...piece, id: n > 0 ? `${message.id}+${n}` : message.id })),
  );
}

/** As `cleanMessages` cleans what is said. */
export function cleanTexts(texts: string[], spans: string[]): Promise<string[]> {
  return redactAll(texts.map(openText).map(echoRemover(spans)));
}

const openText = (text: string): string => withoutBinary(dropPrivate(stripControls(text)));

/** Gives the function that parts the person's words in a message from a program's. Each of those is given once. */
function speakerSplitter(prompts: string[]): (message: Message) => Said[] {
  const boilerplate = findBoilerplate(prompts);
  const given = new Set<string>();
  return ({ role, text, headless }) => {
    if (headless && (role === "user" || role === "command")) return [{ role: "program", text }];
    if (role !== "user") return [{ role, text }];
    const { own, aside } = setBlocksAside(text);
    const added = boilerplate.filter((paragraph) => own.includes(paragraph));
    const others = [...aside, ...added].filter((each) => !given.has(each));
    for (const each of others) given.add(each);
    const words = added.reduce((rest, paragraph) => rest.replace(paragraph, ""), own).trim();
    return [
      { role: "program", text: others.join("\n\n") },
      { role, text: words },
    ];
  };
}

/** A paragraph that comes with most of a session's prompts, beside other words, is a template's. */
function findBoilerplate(prompts: string[]): string[] {
  const paragraphs = [...new Set(prompts)].map((prompt) => [
    ...new Set(setBlocksAside(prompt).own.split(/\r?\n\r?\n/)),
  ]);
  const counts = tally(paragraphs.filter((each) => each.length > 1).flat());
  const isUsual = (times: number): boolean => times >= MIN_BOILERPLATE_TIMES && times > prompts.length / 2;
  return [...counts]
    .filter(([text, times]) => text.length >= MIN_BOILERPLATE_CHARS && isUsual(times))
    .map(([text]) => text);
}

/** The id of the message that a piece was split from. */
export const wholeId = (id: string): string => id.replace(/\+\d+$/, "");

function withoutBinary(text: string): string {
  const bare = text.replace(/;base64,[\w+/=]{200,}/g, BINARY);
  return bare.length < 4000 ? bare : bare.replace(/(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{4000,}/g, BINARY);
}

/** In pieces that each fit an excerpt, cut between words where there are any. */
function split(text: string): string[] {
  const room = MAX_EXCERPT_CHARS - FRAME_CHARS;
  const pieces: string[] = [];
  let rest = text;
  while (rest.length > room) {
    const gap = Math.max(rest.lastIndexOf("\n", room), rest.lastIndexOf(" ", room));
    const whole = /[\udc00-\udfff]/.test(rest.charAt(room)) ? room - 1 : room;
    const end = gap > room / 2 ? gap : whole;
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return rest === "" ? pieces : [...pieces, rest];
}

export function groupMessages<T extends Message>(messages: T[]): T[][] {
  const groups = chunkBySize(messages, {
    sizeOf: ({ text }) => text.length + FRAME_CHARS,
    maxSize: MAX_EXCERPT_CHARS,
    mayJoin: (group, message) => !startsExcerpt(message, group.at(-1) ?? message),
  });
  return groups.filter((group) => group.some(({ role }) => role !== "edit" && role !== "command"));
}

/** An excerpt has one day, one branch, and either a person or a program at the keyboard. */
function startsExcerpt(message: Message, before: Message): boolean {
  if (message.branch !== before.branch || Boolean(message.headless) !== Boolean(before.headless)) return true;
  return message.at - before.at > NIGHT_MS && localDate(new Date(before.at)) !== localDate(new Date(message.at));
}

// What a person put between `<private>` tags stays out wherever it is said again, with no tags.

const LEFT_OUT = "[private]";
/** This many words in a row are a repeat, and so is the whole of a shorter sentence. */
const RUN_WORDS = 4;
/** A word, or one character of a script that has no spaces. */
const WORD = /[\u0e00-\u0e7f\u3040-\u9fff]|(?:(?![\u0e00-\u0e7f\u3040-\u9fff])[\p{L}\p{M}\p{N}])+/gu;
const SENTENCE_END = /[.!?;:]\s|[\n。！？]/;
/** An amount, a code or an address says enough by itself. */
const TELLING = /^(?=.*[\d@]).{5}/;

/**
 * The spans that a session has heard: those in `messages`, and all of a session that it was forked from or planned in.
 * The agent's own tags are left out too, but it only uses them to talk about them.
 */
export function spansHeard({ parent }: Head, messages: Message[], env: Env, met: string[] = []): string[] {
  const own = messages.flatMap(({ role, text }) => (role === "assistant" ? [] : cutPrivate(stripControls(text)).spans));
  const forked = parent ? [{ session: parent, transcript: "" }] : [];
  const sources = [...forked, ...messages.flatMap(({ plannedIn }) => plannedIn ?? [])];
  return [...own, ...sources.flatMap((source) => readSpans(source, env, met))];
}

function readSpans({ session, transcript }: SessionFile, env: Env, met: string[] = []): string[] {
  if (met.includes(session)) return [];
  const file = findTranscript(session, transcript, env) ?? "";
  const head = recognise(file);
  return head ? spansHeard(head, readWhole(file), env, [...met, session]) : [];
}

/** Those of each session that has written in the last hour. A command is not told which of them runs it. */
export function readRecentSpans(project: Project): string[] {
  const recent = [...listSessions(project), ...listPrivate(project)].filter(
    (session) => quietFor(session, Date.now()) < HOUR_MS,
  );
  return recent.flatMap(({ id, transcript }) => readSpans({ session: id, transcript }, project.env));
}

/** Gives the function that replaces each repeat of a span. Letter case, punctuation and markup do not count. */
export function echoRemover(spans: string[]): (text: string) => string {
  const runs = new Set(spans.flatMap(runsOf));
  return (text) => {
    const found = runs.size > 0 ? [...text.matchAll(WORD)] : [];
    const words = found.map(([word]) => fold(word));
    let kept = "";
    let from = 0;
    let hiddenUpTo = -1;
    for (const [index, { 0: word, index: start }] of found.entries()) {
      const length = LENGTHS.find((each) => runs.has(words.slice(index, index + each).join(" ")));
      if (length && index > hiddenUpTo) kept += text.slice(from, start) + LEFT_OUT;
      if (length) hiddenUpTo = Math.max(hiddenUpTo, index + length);
      if (index < hiddenUpTo) from = start + word.length;
    }
    return kept + text.slice(from);
  };
}

const LENGTHS = Array.from({ length: RUN_WORDS }, (_, index) => RUN_WORDS - index);
const fold = (word: string): string => word.normalize("NFKC").toLowerCase();

function runsOf(span: string): string[] {
  const codes = span.split(/\s+/).filter((token) => TELLING.test(token));
  return [span, ...span.split(SENTENCE_END), ...codes].flatMap((piece) => {
    const words = (piece.match(WORD) ?? []).map(fold);
    const starts = words.slice(0, Math.max(1, words.length - RUN_WORDS + 1));
    const runs = starts.map((_, start) => words.slice(start, start + RUN_WORDS));
    // Hiding every "no" or "1" would only turn the sense of what is public.
    const isTelling = (run: string[]): boolean =>
      run.length > 1 || (run.join().length > 2 && !COMMON_WORDS.has(run.join()));
    return runs.filter(isTelling).map((run) => run.join(" "));
  });
}
