// Each line names its parent, so a transcript is a tree. A prompt that shares its place with an earlier one is a rewind.
import { type Fields, fieldsOf, stringOf } from "../../base/fields.ts";

/** A prompt, with all that follows it up to the next. */
export type Turn = { session?: unknown; before?: Turn; next?: Turn; rewound?: boolean; answered?: boolean };

export type Turns = {
  /** The turn of each line so far, by its uuid. */
  ofLine: Map<string, Turn>;
  /** What comes before the first prompt that was read. */
  first: Turn;
  current: Turn;
  /** The uuid of the last line. */
  leaf?: string;
  /** A line came from somewhere other than the lines that were read. */
  leftTheTree: boolean;
};

/** `leaf` is the last line before the part that will be read. */
export function startTurns(leaf: string | undefined): Turns {
  const first: Turn = {};
  return { ofLine: new Map(leaf ? [[leaf, first]] : []), first, current: first, leaf, leftTheTree: false };
}

/** Adds a line to the tree, and gives its turn. Where its place is in doubt it goes on the current turn, so nothing is lost. */
export function placeLine(turns: Turns, line: Fields, isPrompt: boolean): Turn {
  const uuid = stringOf(line.uuid);
  if (!uuid || line.isSidechain) return turns.current;
  const known = turns.ofLine.get(uuid);
  if (known) return known;
  const parent = turns.ofLine.get(stringOf(line.parentUuid));
  if (parent) parent.answered = true;
  else if (line.parentUuid || isPrompt) turns.leftTheTree = true;
  // A rewind to the very start leaves the next prompt with no parent.
  const restarts = isPrompt && line.parentUuid === null && turns.current.answered;
  const place = parent ?? (restarts ? turns.first : turns.current);
  const turn = isPrompt ? startTurn(turns, place, line.sessionId) : place;
  if (!isReusedAsParent(line)) turns.ofLine.set(uuid, turn);
  turns.leaf = uuid;
  return turn;
}

function startTurn(turns: Turns, before: Turn, session: unknown): Turn {
  if (before.rewound) {
    // A branch that goes on was never left: the session is open in two terminals.
    for (let turn: Turn | undefined = before; turn?.rewound; turn = turn.before) turn.rewound = false;
  } else if (before.next?.session === session) {
    for (let turn = before.next; turn; turn = turn.next) turn.rewound = true;
  }
  turns.current = { session, before };
  before.next = turns.current;
  return turns.current;
}

/** Clients before 2.0 hang every local command of a session under one such line. */
function isReusedAsParent(line: Fields): boolean {
  return stringOf(fieldsOf(line.message).content).startsWith("Caveat: The messages below");
}
