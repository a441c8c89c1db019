// The lines about a prompt. One of an article's triggers, word for word, is enough. Short of that, three things add up:
// the words that the prompt shares with the triggers, with one line, and with the whole article.

import { termsOf } from "../../text/words.ts";
import type { Digest } from "../lookup/digest.ts";
import { EVERYDAY_RARITY, type Lookup } from "../lookup/lookup.ts";
import { bothEnds, type Clues, cluesOf, findBest, heldBy, type Match } from "./match.ts";

/** Of a longer prompt, only this much of the start and of the end is read. */
const END_CHARS = 1200;
/** A prompt that says more than this may ask for several things, so each of its sentences is also taken alone. */
const LONG_MASS = 7;
/** No prompt counts as shorter than this, so one plain word finds only an article that has it in its title. */
const SHORT_MASS = 1.5;
const MAX_SENTENCES = 12;
/** Many sentences are many chances to match by accident. */
const SENTENCE_FACTOR = 0.7;
/** A piece of code holds many words by chance. */
const CODE_SHARE = 0.7;
const TRIGGER_FACTOR = 2;
/** A name is rarely shared by chance. */
const NAME_FACTOR = 1.5;
/** Where only a trigger matches, every line has this score, so the article's first lines are given. */
const LEAST_SCORE = 0.01;

/** The more a prompt says, the more of it must be found. */
const enoughFor = (mass: number): number => 1.2 + 1.7 * Math.max(mass, SHORT_MASS) ** 0.4;

export function matchPrompt(lookup: Lookup, prompt: string): Match[] {
  const text = prompt.length > 2 * END_CHARS ? `${prompt.slice(0, END_CHARS)}\n${prompt.slice(-END_CHARS)}` : prompt;
  const said = ` ${termsOf(text).join(" ")} `;
  const isTriggered = ({ triggers }: Digest): boolean =>
    triggers.some(
      (terms) => said.includes(` ${terms} `) && (terms.includes(" ") || lookup.term(terms).rarity > EVERYDAY_RARITY),
    );
  const match = ({ weights, pairs, mass }: Clues, factor: number): Match[] => {
    const forLines = new Map([...weights].map(([term, weight]) => [term, weight > 1 ? weight * NAME_FACTOR : weight]));
    return findBest(lookup, {
      weights,
      line: (passage) =>
        LEAST_SCORE +
        (heldBy(passage.terms, forLines) + heldBy(passage.terms, pairs)) * (passage.kind === "code" ? CODE_SHARE : 1),
      article(line, { topic }, digest) {
        const score = (factor * (line + topic + TRIGGER_FACTOR * heldBy(digest.asks, weights))) / enoughFor(mass);
        return isTriggered(digest) ? score + 1 : score;
      },
    });
  };
  const whole = cluesOf(lookup, text);
  const sentences = whole.mass > LONG_MASS ? text.split(/[.!?;]\s+|\n+|, (?:and|also) /) : [];
  const pieces = bothEnds([...new Set(sentences)], MAX_SENTENCES);
  return [...match(whole, 1), ...pieces.flatMap((piece) => match(cluesOf(lookup, piece), SENTENCE_FACTOR))];
}
