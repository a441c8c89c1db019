// Whether the wiki already has a line, word for word.

import { WORD } from "../../text/words.ts";
import { parseArticle, statementsOf } from "../../wiki/article.ts";
import type { Block } from "../../wiki/blocks.ts";
import { wordingOf } from "../../wiki/fingerprint.ts";
import { guardsOf, lackedBy } from "../../wiki/guards.ts";
import { HEDGES } from "../../wiki/line-edits.ts";
import { detailsOf } from "../../wiki/notes.ts";

/** A text is parsed only if it has each of the line's words but the first, whose case may differ. */
export function findTwin(texts: string[], line: Block): Block | undefined {
  const words = detailsOf(line.words).claim.match(WORD)?.slice(1) ?? [];
  const key = keyOf(line);
  return texts
    .filter((text) => words.every((word) => text.includes(word)))
    .flatMap((text) => statementsOf(parseArticle(text)))
    .find((other) => keyOf(other) === key);
}

function keyOf({ words }: Block): string {
  const wording = wordingOf(detailsOf(words).claim).replace(/\.$/, "");
  return wording.charAt(0).toLowerCase() + wording.slice(1);
}

/** Whether the line would take a hedge off its twin, or make it a rule. */
export function isFirmer({ labels }: Block, twin: Block): boolean {
  const isHedged = (given: Block["labels"]): boolean => HEDGES.some((name) => name in given);
  return (isHedged(twin.labels) && !isHedged(labels)) || ("rule" in labels && !("rule" in twin.labels));
}

export function addsGuard(line: Block, twin: Block): boolean {
  return lackedBy(guardsOf(twin.words), guardsOf(line.words)).length > 0;
}
