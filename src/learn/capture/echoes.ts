// What a person put between `<private>` tags stays out wherever it is said again, with no tags.
import { findTranscript, readWhole, recognise } from "../../agents/table.ts";
import type { Head, Message, SessionFile } from "../../agents/transcript.ts";
import type { Env } from "../../base/process.ts";
import { stripControls } from "../../base/text.ts";
import { HOUR_MS } from "../../base/time.ts";
import type { Project } from "../../project/project.ts";
import { cutPrivate } from "../../redact/private-spans.ts";
import { COMMON_WORDS } from "../../text/words.ts";
import { listPrivate } from "./private-sessions.ts";
import { listSessions, quietFor } from "./session-records.ts";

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
