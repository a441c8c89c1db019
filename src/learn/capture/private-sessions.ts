// Private sessions. Private belongs to the session, wherever its project goes, so the marks lie beside all projects'
// states. A mark outlives its session: neither a resume, a fork nor an import captures it.
import fs from "node:fs";
import path from "node:path";
import { fieldsOf } from "../../base/fields.ts";
import { readIfThere, removeFile, writeWithoutFsync } from "../../base/files.ts";
import { parseLine } from "../../base/json-lines.ts";
import { ensureState, listRecords, recordPath, type Store, writeState } from "../../project/state.ts";
import { type OpenSession, readSession } from "./session-records.ts";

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
  return { id, transcript: "", root: "", at: 0, ...fieldsOf(parseLine(readIfThere(recordPath(store, "private", id)))) };
}

export function releaseHeld(store: Store, id: string): void {
  if (!findPrivate(store, id)?.held) return;
  for (const folder of ["private", "messages"]) removeFile(recordPath(sharedStore(store), folder, id));
}

export function readPrivateMessages(store: Store, id: string): PrivateMessages | undefined {
  const text = readIfThere(recordPath(sharedStore(store), "messages", id));
  return (parseLine(text) as PrivateMessages | null) ?? undefined;
}

/** The workers of several projects may write it at once. */
export function writePrivateMessages(store: Store, id: string, messages: PrivateMessages): void {
  ensureState(sharedStore(store));
  writeWithoutFsync(recordPath(sharedStore(store), "messages", id), JSON.stringify(messages));
}
