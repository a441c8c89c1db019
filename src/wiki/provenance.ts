// Telling compiled words from a person's. An entry's mark keeps a fingerprint of each block that compile wrote from it.

import { toLf } from "../base/text.ts";
import { rootOf, wordsOf } from "../text/words.ts";
import { type Block, parseArticle } from "./article.ts";
import { fingerprint } from "./fingerprint.ts";
import { describePage } from "./frontmatter.ts";
import type { Entry } from "./log.ts";
import { endsWithSources } from "./sources.ts";

/**
 * What is known of a cited entry. `prints` is missing for one that an earlier release compiled. `said` is the text of
 * its notes, and is empty once it is forgotten.
 */
export type Provenance = { prints?: Set<string>; said: string };

const SUPPORTED_SHARE = 0.5;

export function provenanceOf({ written, notes }: Entry): Provenance {
  return {
    prints: written && new Set(written.map(({ print }) => print)),
    said: notes.map(({ text }) => text).join(" "),
  };
}

/** Whether compile wrote all of a block. In doubt, it is a person's. */
export function isCompiled(block: Block, lookUp: (id: string) => Provenance | undefined): boolean {
  if (block.sources.length === 0 || block.kind === "row" || "amended" in block.labels) return false;
  const known = block.sources.map(({ id }) => lookUp(id));
  const print = fingerprint(block.words);
  if (known.some((each) => each?.prints?.has(print))) return true;
  if (known.every((each) => each?.prints)) return false;
  if (!block.sourceLine && !endsWithSources(block.text)) return false;
  // With no fingerprint, the notes are the only witness. With no notes either, the sources are believed.
  return known.some((each) => !each?.said) || isSupported(block.words, known.map((each) => each?.said).join(" "));
}

/** Whether each sentence takes most of its words from the notes. */
function isSupported(words: string, said: string): boolean {
  const known = new Set(wordsOf(said).map(rootOf));
  return words.split(/(?<=[.!?])\s+|^\[!\w+\]/).every((sentence) => {
    const stems = wordsOf(sentence)
      .filter((word) => word.length > 2)
      .map(rootOf);
    return !words.startsWith("[!") && stems.filter((stem) => known.has(stem)).length >= stems.length * SUPPORTED_SHARE;
  });
}

/** Stands for an article's title and summary, which have no block. */
export function printOfHead(text: string): string {
  const { title, summary } = describePage({ path: "", text: toLf(text) });
  return fingerprint(`${title} ${summary}`);
}

/** The fingerprints of what an edit brought into an article. */
export function printsAdded(before: string | null, after: string): string[] {
  const printsOf = (text: string): string[] => [
    printOfHead(text),
    ...parseArticle(text).blocks.map((block) => {
      const cites = block.sources.map(({ id }) => id).join();
      return `${fingerprint(block.words)} ${cites}`;
    }),
  ];
  const old = new Set(before === null ? [] : printsOf(before));
  return printsOf(after).flatMap((print) => (old.has(print) ? [] : print.replace(/ .*/, "")));
}
