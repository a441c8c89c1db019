// The part of the migration that takes in format 1's records of sessions. Older hooks write those with no lock, so
// each is taken in and removed by itself. Taking one in twice does no harm.

import path from "node:path";
import { listNames, removeFile } from "../base/files.ts";
import { listRecords, recordPath, type Store } from "../project/state.ts";
import { type Cursor, moveCursor } from "./capture/cursors.ts";
import { findPrivate, markPrivate, readMark } from "./capture/private-sessions.ts";
import { type OpenSession, readOrDiscard, recordSession } from "./capture/session-records.ts";

export function takeInSessions(store: Store): void {
  sharePrivateMarks(store);
  takeEach<Cursor>(store, "cursors", (cursor, session) => moveCursor(store, session, cursor));
  takeEach<OpenSession>(store, "sessions", (session) => {
    if (!findPrivate(store, session.id)) recordSession(store, session, { kind: "open" });
  });
  takeEach<OpenSession & { doubt?: string; format: string }>(store, "uncaptured", ({ doubt, format, ...session }) => {
    recordSession(store, session, doubt ? { kind: "held", doubt } : { kind: "unknown-format", format });
  });
}

function takeEach<T>(store: Store, folder: string, takeIn: (record: T, name: string) => void): void {
  for (const name of listRecords(store, folder)) {
    const file = recordPath(store, folder, name);
    const record = readOrDiscard<T>(file);
    if (record) takeIn(record, name);
    removeFile(file);
  }
}

/** The first release kept a mark in its own project's state. It stays there, for a worker of that release to find. */
function sharePrivateMarks(store: Store): void {
  const states = path.dirname(store.stateDir);
  for (const name of listNames(states)) {
    const other = { stateDir: path.join(states, name) };
    for (const id of listRecords(other, "private")) {
      const shared = findPrivate(store, id);
      if (!shared || shared.held) markPrivate(store, readMark(other, id));
    }
  }
}
