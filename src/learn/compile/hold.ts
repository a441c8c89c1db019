// Plans that may lose facts, and so wait for a person.

import type { Block } from "../../wiki/article.ts";
import { mayBeAbout, overlap } from "../sense.ts";
import { type Effect, quoted, saidIn } from "./effect.ts";

/** Sentences that a person wrote, in one plan. */
const MAX_HAND_WRITTEN_LOST = 3;

/** The sentences that an edit took out, and did not merely reword. */
function lostBy({ was, now }: Effect): string[] {
  const unmatched = [...now];
  return was.filter((sentence) => {
    const at = unmatched.findIndex((other) => {
      const { all, shared } = overlap(sentence, other);
      return shared * 2 >= all;
    });
    return at < 0 || unmatched.splice(at, 1).length === 0;
  });
}

/**
 * Why a person must see the plan first, if it may lose facts. This is no fault: a note can overturn a line in words
 * that code cannot connect with it. `wasCompiled` tells compiled blocks from a person's.
 */
export function findHold(effects: Effect[], wasCompiled: (block: Block) => boolean): string | undefined {
  const removals = effects.filter(({ edit }) => edit.op === "replace" || edit.op === "retire");
  const unrelated = removals.find(
    ({ was, notes, staleness }) => !staleness && !mayBeAbout(was.join("\n"), saidIn(notes)),
  );
  if (unrelated) {
    return `A plan would change ${quoted(unrelated.was.join(" "))} for a note that seems to be on another matter.`;
  }
  const handWritten = removals.filter(({ old }) => !old.every(wasCompiled)).flatMap(lostBy).length;
  return handWritten > MAX_HAND_WRITTEN_LOST
    ? `A plan would remove ${handWritten} sentences that a person wrote.`
    : undefined;
}
