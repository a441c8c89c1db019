// What guards have stopped on this machine. The record is only ever appended to, so hooks that run at the same time
// need no lock. It holds no text of the wiki, and none of a call.

import { hash } from "../../base/hash.ts";
import { parseJson } from "../../base/json.ts";
import { appendStateLine, readStateLines, type Store } from "../../project/state.ts";
import { type Guard, renderGuard } from "../../wiki/guards.ts";

/** `subagent` is empty for the main agent. `pid` is the process of its client, where that is known. */
export type Caller = { session: string; subagent: string; pid?: number };

/**
 * A guard, by its `key`, has stopped a call, or has let the next one pass, or was lifted by the person. After
 * `compacted` the agent remembers no stop.
 */
type Event = Caller & { what: "stopped" | "passed" | "lifted" | "compacted"; key?: string };

/** By the guards' keys. `stopped` and `lifted` are the whole session's. `told` and `unanswered` are one agent's. */
export type Standing = {
  stopped: Map<string, Event>;
  lifted: Set<string>;
  /** It has stopped a call since the agent's last compaction. */
  told: Set<string>;
  /** No call has passed since the last stop. */
  unanswered: Set<string>;
};

const RECORD = "stops.log";

/** The same while a note is compiled, and when its line is reworded or moved. */
export const keyOf = (guard: Guard): string => hash(renderGuard(guard), 8);

export function recordEvent(store: Store, caller: Caller, event: Pick<Event, "what" | "key">): void {
  const { session, subagent, pid } = caller;
  appendStateLine(store, RECORD, JSON.stringify({ session: hash(session), subagent, pid, ...event }));
}

function readEvents(store: Store, session = ""): Event[] {
  const lines = readStateLines(store, RECORD).filter((line) => line.includes(session));
  // A full disk can tear a line.
  return lines.flatMap((line) => (parseJson(line) as Event | undefined) ?? []);
}

export function readStanding(store: Store, { session, subagent }: Caller): Standing {
  const standing: Standing = { stopped: new Map(), lifted: new Set(), told: new Set(), unanswered: new Set() };
  const { stopped, lifted, told, unanswered } = standing;
  for (const event of readEvents(store, hash(session))) {
    const { what, key = "" } = event;
    if (what === "stopped") stopped.set(key, event);
    if (what === "lifted") lifted.add(key);
    if (event.subagent !== subagent) continue;
    if (what === "compacted") told.clear();
    if (what === "passed") unanswered.delete(key);
    if (what !== "stopped") continue;
    unanswered.add(key);
    told.add(key);
  }
  return standing;
}

/** Each `Before:` stops the agent once more. */
export function recordCompaction(store: Store, caller: Caller): void {
  if (readStanding(store, caller).told.size > 0) recordEvent(store, caller, { what: "compacted" });
}

/** For any guard, how many calls it has stopped, and after how many stops the agent made such a call anyway. */
export function readCounts(store: Store): (guard: Guard) => { stops: number; wentOn: number } {
  const events = readEvents(store);
  return (guard) => {
    const key = keyOf(guard);
    const count = (what: Event["what"]): number =>
      events.filter((each) => each.key === key && each.what === what).length;
    return { stops: count("stopped"), wentOn: count("passed") };
  };
}
