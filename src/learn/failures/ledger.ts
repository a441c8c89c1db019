// The count of failures that capture keeps, one record a session, and the choice of those that flush is shown.
// A record holds hashes. It has words only of a failure that was fixed or chosen, and no other file has those: an excerpt
// names its failures by their keys.

import { readToolCalls } from "../../agents/table.ts";
import type { ToolCall } from "../../agents/tool-calls.ts";
import type { Message } from "../../agents/transcript.ts";
import type { Change } from "../../base/changes.ts";
import { readJson } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { clip, oneLine } from "../../base/text.ts";
import { changeTo } from "../../project/journal.ts";
import { readRecords, recordPath, type Store, statePath } from "../../project/state.ts";
import { namesIn } from "../../text/identifiers.ts";
import { overlap, sentencesOf } from "../../text/negation.ts";
import { showsSymptom } from "../../text/symptoms.ts";
import { cleanTexts } from "../capture/excerpts.ts";
import { findPrivate, isPrivate } from "../capture/privacy.ts";
import type { Excerpt } from "../capture/queue.ts";
import type { Session } from "../capture/session-records.ts";
import { type Counted, countFailures, type Episode, findFailures, isRepeat, type Repeat } from "./episodes.ts";
import { symptomShown } from "./known.ts";
import { markOfCall } from "./runs.ts";

/** All that ever leaves of a failure: cleaned, and cut to size. */
export type Words = Pick<Episode, "command" | "line" | "symptom" | "steps">;
/** `session` is the one that ran the commands, and `sessions` counts all that have met the failure. */
export type ShownFailure = Words & { key: string; session: string; sessions: number };

/** `shown` says that it was chosen for this session's flush, and whether a fix was known then. */
type Tally = Counted & { session: string; words?: Words; shown?: "bare" | "fixed" };
type Gap = { from: number; to: number };
/** The session's own calls are those from `since` on, less those in its `gaps`. A fork's earlier ones are its parent's. */
type SessionFailures = {
  session: string;
  provider?: string;
  since: number;
  gaps: Gap[];
  harmless: string[];
  episodes: Tally[];
};

/** `read` are the messages that a capture read, and `captured` those that it takes. `spans` are the private ones. */
type Counting = { session: Session; read: Message[]; captured: Message[]; spans: string[] };

const FOLDER = "failures";
const FORGOTTEN = "forgotten-failures.json";
const KEPT_SESSIONS = 500;
const MAX_LINE_CHARS = 200;
const MAX_CHOSEN = 5;
/** A failure of which nothing comes is shown in this many sessions, and then only with its first fix. */
const MAX_SHOWINGS = 3;
const MIN_WORDS = 3;

const writeRecord = (store: Store, record: SessionFailures): Change =>
  changeTo(recordPath(store, FOLDER, record.session), JSON.stringify(record));
const dropRecord = (store: Store, session: string): Change => changeTo(recordPath(store, FOLDER, session), null);
const listForgotten = (store: Store): string[] => readJson<string[]>(statePath(store, FORGOTTEN)) ?? [];
const hasFix = ({ words }: Tally): boolean => Boolean(words?.steps.length);

/** Gives the test for an episode's key. */
export function readForgotten(store: Store): (key: string) => boolean {
  const hashes = listForgotten(store);
  return (key) => hashes.includes(hash(key));
}

/** Oldest first. */
function readLedger(store: Store): SessionFailures[] {
  return readRecords<SessionFailures>(store, FOLDER).sort((a, b) => a.since - b.since);
}

/** Counts a session's failures, and names in its `excerpts` those to show. The changes must land with the excerpts. */
export async function countSession(store: Store, counting: Counting, excerpts: Excerpt[]): Promise<() => Change[]> {
  const { captured, spans } = counting;
  const session = counting.session.id;
  const before = readJson<SessionFailures>(recordPath(store, FOLDER, session));
  if (!before && captured.length === 0) return () => [];
  const since = before?.since ?? (captured[0]?.at || 0);
  const gaps = [...(before?.gaps ?? []), ...gapsIn(counting)];
  const found = findFailures(ownCalls(counting.session, since, gaps));
  const isForgotten = readForgotten(store);
  const own = new Map<string, { tally: Tally; episode: Episode }>();
  for (const episode of found.episodes.filter(({ key }) => !isForgotten(key))) {
    const { kind, ordinary, calls, steps } = episode;
    const key = hash(episode.key);
    const { shown } = before?.episodes.find((each) => each.key === key) ?? {};
    const words = shown || steps.length > 0 ? await wordsOf(episode, spans) : undefined;
    own.set(key, { episode, tally: { session, key, kind, ordinary, calls, shown, words } });
  }
  const episodes = [...own.values()].map(({ tally }) => tally);
  const { provider } = excerpts.at(-1) ?? before ?? {};
  const record = { session, provider, since, gaps, harmless: found.harmless.map((key) => hash(key)), episodes };
  const ledger = own.size > 0 ? readLedger(store) : [];
  const others = ledger.filter((other) => other.session !== session && !findPrivate(store, other.session));
  const met = countFailures([...others, record]).flatMap((failure) => {
    const mine = failure.some((each) => each.session === session) && own.get(failure[0].key);
    return mine ? { ...mine, failure } : [];
  });
  for (const { tally, episode } of choose(met, excerpts)) tally.words ??= await wordsOf(episode, spans);
  const dropped = others.slice(0, -KEPT_SESSIONS).map((old) => old.session);
  return () => [writeRecord(store, record), ...dropped.map((old) => dropRecord(store, old))];
}

/** A call belongs to the message before it, and counts only where that message may be captured. */
function gapsIn({ read, captured }: Counting): Gap[] {
  const takesHeadless = captured.some(({ headless }) => headless);
  return read.flatMap(({ rewound, headless, at }, index) =>
    rewound || (headless && !takesHeadless) ? { from: at, to: read[index + 1]?.at ?? Date.now() } : [],
  );
}

function* ownCalls({ transcript }: Session, since: number, gaps: Gap[]): Generator<ToolCall> {
  for (const call of readToolCalls(transcript)) {
    if (!(call.at < since) && !gaps.some(({ from, to }) => from <= call.at && call.at < to)) yield call;
  }
}

type Met = { tally: Tally; episode: Episode; failure: Repeat<Tally> };

/** Each goes with the excerpt that talks about it, or else with the last. */
function choose(met: Met[], excerpts: Excerpt[]): Met[] {
  const chosen: Met[] = [];
  for (const each of met) {
    const { tally, episode, failure } = each;
    const showing = failure.some(hasFix) ? "fixed" : "bare";
    if (tally.shown === showing || chosen.length === MAX_CHOSEN) continue;
    const talking = excerpts.findLast((excerpt) => talksAbout(excerpt, episode.symptom));
    const excerpt = talking ?? (isDue(failure, showing) ? excerpts.at(-1) : undefined);
    if (!excerpt) continue;
    excerpt.failures = [...(excerpt.failures ?? []), { key: tally.key, sessions: failure.length }];
    tally.shown = showing;
    chosen.push(each);
  }
  return chosen;
}

function isDue(failure: Repeat<Tally>, showing: Tally["shown"]): boolean {
  const earlier = failure.flatMap(({ shown }) => shown ?? []);
  return isRepeat(failure) && (earlier.length < MAX_SHOWINGS || (showing === "fixed" && !earlier.includes("fixed")));
}

/** Whether a sentence has most of the symptom's words, or one of its names and another word. */
function talksAbout({ messages }: Excerpt, symptom: string): boolean {
  const names = namesIn(symptom).filter((name) => !/\.\w+$/.test(name));
  const words = symptom.toLowerCase().match(/[\p{L}_]{4,}/gu) ?? [];
  const isAbout = (sentence: string): boolean => {
    if (!words.some((word) => sentence.toLowerCase().includes(word))) return false;
    const { all, shared } = overlap(symptom, sentence);
    const hasName = shared >= 2 && names.some((name) => sentence.includes(name));
    return hasName || (shared >= Math.min(all, MIN_WORDS) && shared * 2 > all);
  };
  return messages.some(
    ({ role, text }) => (role === "user" || role === "assistant") && sentencesOf(text).some(isAbout),
  );
}

/** Cleaning comes before clipping, which could cut a secret in two. Undefined where it leaves no symptom. */
async function wordsOf(episode: Episode, spans: string[]): Promise<Words | undefined> {
  const toSize = (text: string): string => clip(oneLine(text), MAX_LINE_CHARS);
  const said = [episode.line, episode.command, ...episode.steps];
  const [line = "", command = "", ...steps] = await cleanTexts(said, spans);
  const parts = episode.symptom.split(" ");
  const kept = parts.filter((_, index) => line.includes(parts.slice(0, index + 1).join(" ")));
  if (kept.length < Math.min(parts.length, MIN_WORDS)) return undefined;
  const symptom = kept.join(" ");
  const shown = line.length > MAX_LINE_CHARS ? line.slice(line.indexOf(symptom)) : line;
  return { command: toSize(command), line: toSize(shown), symptom: toSize(symptom), steps: steps.map(toSize) };
}

/**
 * The failures that an excerpt names. One that its session did not fix comes again from the last session that did,
 * unless that is private, or talked to another provider.
 */
export function readShown(store: Store, { session, provider, failures = [] }: Excerpt): ShownFailure[] {
  const records = failures.length > 0 ? readLedger(store).filter((record) => record.provider === provider) : [];
  return failures.flatMap(({ key, sessions }) => {
    const all = records.flatMap(({ episodes }) => episodes.filter((each) => each.key === key));
    const own = all.find((each) => each.session === session);
    if (!own?.words) return [];
    const fixed = hasFix(own) ? undefined : all.findLast((each) => hasFix(each) && !isPrivate(store, each.session));
    return [own, fixed].flatMap((each) => (each?.words ? { ...each.words, key, session: each.session, sessions } : []));
  });
}

/** Less those that a fork copied from its parent. */
export function* marksOfOwnCalls({ transcript, forkedAt = 0 }: Session): Generator<string> {
  for (const call of readToolCalls(transcript)) if (!(call.at < forkedAt)) yield markOfCall(call);
}

/** For a session that has become private: its record goes, and so does any that counted a copy of its calls. */
export function dropCounted(store: Store, session: Session): Change[] {
  const ledger = readLedger(store);
  const marks = new Set(ledger.length > 0 ? marksOfOwnCalls(session) : []);
  const hasCopy = ({ episodes }: SessionFailures): boolean =>
    episodes.some(({ calls }) => calls.some((call) => marks.has(call)));
  const dropped = ledger.filter((record) => record.session === session.id || hasCopy(record));
  return dropped.map((record) => dropRecord(store, record.session));
}

/** Drops the records of `sessions`, and each failure that a forgotten note tells of. That one is never counted again. */
export function forgetFailures(store: Store, notes: string[], sessions: string[]): Change[] {
  const ledger = readLedger(store);
  const isTold = ({ words }: Tally): boolean =>
    notes.some((text) => words && (symptomShown({ text }, words.line) || showsSymptom(text, words.symptom)));
  const keys = ledger.flatMap(({ episodes }) => episodes.filter(isTold).map(({ key }) => key));
  const changes = ledger.map((record) =>
    sessions.includes(record.session)
      ? dropRecord(store, record.session)
      : writeRecord(store, { ...record, episodes: record.episodes.filter(({ key }) => !keys.includes(key)) }),
  );
  const all = JSON.stringify([...new Set([...listForgotten(store), ...keys])]);
  return keys.length > 0 ? [...changes, changeTo(statePath(store, FORGOTTEN), all)] : changes;
}
