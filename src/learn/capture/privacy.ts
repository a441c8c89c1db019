// The one answer to "may these words leave?". It is asked at the moment of sending, to the model or to a remote, and
// again before a reply is written, since a person can go off the record at any time.

import fs from "node:fs";
import path from "node:path";
import { configDir, readSettings, type Settings } from "../../agents/claude/settings.ts";
import { recognise } from "../../agents/table.ts";
import type { Head, Message, SessionFile } from "../../agents/transcript.ts";
import { UserError } from "../../base/errors.ts";
import { readJsonIfSound, removeFile, writeWithoutFsync } from "../../base/files.ts";
import { fieldsOf } from "../../base/json.ts";
import type { Env } from "../../base/process.ts";
import { type Capture, readCapture, readCaptureFailures } from "../../project/config.ts";
import { lookupIn } from "../../project/project.ts";
import { type Location, settingsValue } from "../../project/root.ts";
import { ensureState, listRecords, recordPath, type Store, writeState } from "../../project/state.ts";
import { positionIn, readCursor } from "./cursors.ts";
import { type OpenSession, readSession, safeId, sizeOf } from "./session-records.ts";

/**
 * Whether the session is private or held. No hook sees every word, such as an answer to the agent's question, so it also
 * reads what the transcript has gained since its last capture.
 */
export function isPrivate(store: Store, session: string, transcript?: string, met: string[] = []): boolean {
  const id = safeId(session);
  if (findPrivate(store, id)) return true;
  const cursor = readCursor(store, id);
  const file = transcript ?? cursor?.transcript ?? "";
  const head = recognise(file);
  if (!head) return false;
  const from = positionIn(file, cursor);
  const unread = from?.offset === sizeOf(file) ? [] : head.reader.read(file, from, true).messages;
  return makesPrivate(store, head, unread, [...met, session]);
}

/** Whether these messages hold the phrase, or their session copies a private one, or carries out its plan. */
export function makesPrivate(store: Store, { original }: Head, messages: Message[], met: string[] = []): boolean {
  const isPhrase = ({ role, text }: Message): boolean =>
    (role === "user" || role === "command") && isOffTheRecord(text);
  const isClosed = (source: SessionFile | undefined): boolean =>
    source !== undefined && !met.includes(source.session) && isPrivate(store, source.session, source.transcript, met);
  return messages.some(isPhrase) || isClosed(original) || messages.some(({ plannedIn }) => isClosed(plannedIn));
}

/** Those of the entries whose session is not private. */
export function withoutPrivate<T extends { meta?: { session?: string } }>(store: Store, entries: T[]): T[] {
  const sessions = new Set(entries.map(({ meta }) => meta?.session));
  const closed = new Set([...sessions].filter((session) => session && isPrivate(store, session)));
  return entries.filter(({ meta }) => !closed.has(meta?.session));
}

// Private sessions. Private belongs to the session, wherever its project goes, so the marks lie beside all projects'
// states. A mark outlives its session: neither a resume, a fork nor an import captures it.

export type PrivateSession = OpenSession & {
  /** An opt-out could not be read. The session is kept out like a private one, until the user releases it. */
  held?: boolean;
};
/** The marks of a private session's messages, as of one `stamp` of its transcript. They keep its words out of its forks. */
export type PrivateMessages = { stamp: string; marks: string[] };

const sharedStore = ({ stateDir }: Store): Store => ({ stateDir: path.join(path.dirname(stateDir), ".sessions") });

export function markPrivate(store: Store, session: PrivateSession): void {
  const before = findPrivate(store, session.id);
  writeState(sharedStore(store), `private/${session.id}.json`, {
    ...(before ?? { ...session, forkedAt: readSession(store, session.id)?.forkedAt ?? session.forkedAt }),
    transcript: session.transcript || before?.transcript || "",
    held: session.held,
  });
}

export function findPrivate(store: Store, id: string): PrivateSession | undefined {
  const shared = sharedStore(store);
  return fs.existsSync(recordPath(shared, "private", id)) ? readMark(shared, id) : undefined;
}

export function listPrivate(store: Store): PrivateSession[] {
  const shared = sharedStore(store);
  return listRecords(shared, "private").map((id) => readMark(shared, id));
}

/** A damaged mark still keeps its session out. */
export function readMark(store: Store, id: string): PrivateSession {
  return { id, transcript: "", root: "", at: 0, ...fieldsOf(readJsonIfSound(recordPath(store, "private", id))) };
}

export function releaseHeld(store: Store, id: string): void {
  if (!findPrivate(store, id)?.held) return;
  for (const folder of ["private", "messages"]) removeFile(recordPath(sharedStore(store), folder, id));
}

export function readPrivateMessages(store: Store, id: string): PrivateMessages | undefined {
  return readJsonIfSound(recordPath(sharedStore(store), "messages", id));
}

/** The workers of several projects may write it at once. */
export function writePrivateMessages(store: Store, id: string, messages: PrivateMessages): void {
  ensureState(sharedStore(store));
  writeWithoutFsync(recordPath(sharedStore(store), "messages", id), JSON.stringify(messages));
}

// Whether a session may be captured. Doubt is not consent.

/**
 * It has `capture` or `doubt`, a sentence that says what could not be read. `failures` says that the failed commands may
 * be captured too.
 */
export type Consent = { capture?: Capture; failures?: boolean; doubt?: string };

const NAME = "CWM_CAPTURE";
/** After a name in a settings file: any value but a plain yes. */
const OPT_OUT = String.raw`["']?\s*:(?!\s*(?:["']?(?:1|true|yes|on|null)\b|""))`;
/** Whatever stands between its words, and wherever it stands in the message. */
const OFF_THE_RECORD = /cwm[^a-z]{0,12}off[^a-z]{0,6}the[^a-z]{0,6}record/i;
/** What a rich editor may put between letters or words, unseen. */
const MARKUP = /\p{Cf}|&\w{2,6};|<\/?(?:[biu]|em|strong|code|br|span)\b[^<>]{0,80}>/giu;
/** The one mention that leaves no doubt, as in "What does cwm: off the record do?" */
const QUESTION = /\b(?:what|how) does\W+cwm\W+off\W+the\W+record\W+(?:do|mean|work)\?/gi;

/** Whether a prompt makes its session private. It needs no variable, so it works in every agent. */
export function isOffTheRecord(prompt: string): boolean {
  return OFF_THE_RECORD.test(prompt.normalize("NFKC").replace(MARKUP, "").replace(QUESTION, ""));
}

/** It reads the user's settings too: the client drops a file with any fault in it, and then passes on none of its values. */
export function readConsent(location: Location, env: Env): Consent {
  const user = readSettings(path.join(configDir(env), "settings.json"));
  const settings: Location["settings"] = [user, ...location.settings];
  try {
    const lookup = lookupIn({ ...location, settings }, env);
    const capture = readCapture(lookup);
    if (capture === "none") return { capture };
    const unread = findUnreadOptOut(settings, NAME);
    const failures = readCaptureFailures(lookup) && !findUnreadOptOut(settings, `${NAME}_FAILURES`);
    if (!unread) return { capture, failures };
    return { doubt: `${unread.file} names ${NAME}, but ${unread.fault ?? 'not in its "env" block'}.` };
  } catch (error) {
    if (error instanceof UserError) return { doubt: error.message };
    throw error;
  }
}

function findUnreadOptOut(settings: Settings[], name: string): Settings | undefined {
  const optOut = new RegExp(name + OPT_OUT, "i");
  return settings.find((file) => optOut.test(file.text) && settingsValue(file, name) === undefined);
}
