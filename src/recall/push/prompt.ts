// The lines about a prompt. A chance word in common is not enough. Two things count, and count alike: how much of the
// prompt one line holds, and how much the whole article is about it.

import type { Lookup } from "../lookup/lookup.ts";
import { bothEnds, type Clues, cluesOf, findBest, heldBy, type Match } from "./match.ts";

/** Of a longer prompt, only this much of the start and of the end is read. */
const END_CHARS = 1200;
/** A prompt that says more than this may ask for several things, so each of its sentences is also taken alone. */
const LONG_MASS = 7;
/** No prompt counts as shorter than this, so one plain word finds only an article that has it in its title. */
const SHORT_MASS = 1.5;
const MAX_SENTENCES = 12;
/** Many sentences are many chances to match by accident. */
const SENTENCE_FACTOR = 0.8;
/** A piece of code holds many words by chance. */
const CODE_SHARE = 0.7;

/** The more a prompt says, the more of it must be found. */
const enoughFor = (mass: number): number => 0.5 + 0.72 * Math.max(mass, SHORT_MASS) ** 0.6;

export function matchPrompt(lookup: Lookup, prompt: string): Match[] {
  const text = prompt.length > 2 * END_CHARS ? `${prompt.slice(0, END_CHARS)}\n${prompt.slice(-END_CHARS)}` : prompt;
  const whole = cluesOf(lookup, text);
  const sentences = whole.mass > LONG_MASS ? text.split(/[.!?;]\s+|\n+|, (?:and|also) /) : [];
  const pieces = bothEnds([...new Set(sentences)], MAX_SENTENCES);
  return [
    ...matchClues(lookup, whole, 1),
    ...pieces.flatMap((piece) => matchClues(lookup, cluesOf(lookup, piece), SENTENCE_FACTOR)),
  ];
}

function matchClues(lookup: Lookup, { weights, mass }: Clues, factor: number): Match[] {
  return findBest(lookup, {
    weights,
    line: (passage) => heldBy(passage, weights) * (passage.kind === "code" ? CODE_SHARE : 1),
    article: (line, { topic }) => (factor * (line + topic)) / enoughFor(mass),
    most: ({ held }) => held,
  });
}
