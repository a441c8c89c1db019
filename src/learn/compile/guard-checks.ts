// Guards are code's to write. A plan makes none, and takes none away unseen.

import { articleOf } from "../../wiki/article.ts";
import type { Block } from "../../wiki/blocks.ts";
import { type Guard, guardsOf, lackedBy, renderGuard } from "../../wiki/guards.ts";
import type { Page } from "../../wiki/layout.ts";
import type { Effect } from "./effect.ts";
import type { BatchNote } from "./plan.ts";

const inNotes = (notes: BatchNote[]): Guard[] => notes.flatMap(({ text }) => guardsOf(text));
const inLines = (blocks: Block[]): Guard[] => blocks.flatMap(({ words }) => guardsOf(words));
const inForce = (blocks: Block[]): Guard[] => inLines(blocks.filter(({ labels }) => !("doubted" in labels)));

/** A rename may change a pattern's words, so that the guard follows what it names. */
export function inventedGuard({ edit, notes, old, fresh }: Effect): string | undefined {
  const form = (guards: Guard[]): string => guards.map(({ strength, action }) => strength + action).join();
  if (edit.op === "rename" && form(inLines(old)) === form(inLines(fresh))) return undefined;
  const [invented] = lackedBy([...inLines(old), ...inNotes(notes)], inLines(fresh));
  return invented && `only code writes a guard. Leave out ${renderGuard(invented)}`;
}

/** The faults for the notes whose guards the wiki would lack, though no later note corrects them. */
export function unplacedGuards(notes: BatchNote[], effects: Effect[], pages: Page[]): string[] {
  const placed = inLines(effects.flatMap(({ fresh }) => fresh));
  const corrected = notes.flatMap(({ byUser, corrects = [] }) => (byUser ? corrects : []));
  const isKnown = (guard: Guard): boolean => lackedBy(guardsIn(pages, guard), [guard]).length === 0;
  return notes.flatMap((note, index) => {
    if (corrected.some(({ id, number = note.number }) => id === note.entry.id && number === note.number)) return [];
    const isLost = !lackedBy(placed, inNotes([note])).every(isKnown);
    return isLost
      ? `Note ${index + 1} has a guard that the wiki lacks. Put the note into a line, by add or replace.`
      : [];
  });
}

function guardsIn(pages: Page[], { patterns }: Guard): Guard[] {
  const likely = pages.filter(({ text }) => patterns.some((pattern) => text.includes(pattern)));
  return likely.flatMap((page) => inForce(articleOf(page).blocks));
}

/** Why a person must see the plan first: a new guard is broad, or an old one would go. */
export function findGuardHold(effects: Effect[]): string | undefined {
  const broad = effects.flatMap(({ notes }) => notes).find(({ wouldStop }) => wouldStop);
  if (broad) return `A new guard would stop ${broad.wouldStop}: ${inNotes([broad]).map(renderGuard).join(" ")}`;
  const kept = inForce(effects.flatMap(({ fresh }) => fresh));
  const [lost] = effects.flatMap((effect) => {
    const gone = lackedBy(kept, inForce(effect.old));
    return mayEndBefore(effect) ? gone.filter(({ strength }) => strength === "never") : gone;
  });
  return lost && `A plan would change or end the guard ${renderGuard(lost)}`;
}

function mayEndBefore({ edit, notes, staleness }: Effect): boolean {
  const isOverturned = notes.some(({ byUser, corrects, correctsLines }) => byUser && (corrects || correctsLines));
  return edit.op === "rename" || edit.op === "doubt" || Boolean(staleness) || isOverturned;
}
