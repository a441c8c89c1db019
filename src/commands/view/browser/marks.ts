// Marking what a search found: each form of its words, and whatever matches as it was typed.
import { escapeRegExp } from "../../../base/text.ts";
import { countMatches, parseQuery } from "../../../text/rank.ts";
import { WORD } from "../../../text/words.ts";
import { el } from "./dom.ts";

type Match = { start: number; end: number };

/** The word that may still be being typed. */
export const lastWordOf = (query: string): string => /\S*$/.exec(query)?.[0] ?? "";

function createFinder(query: string): (text: string) => Match[] {
  const sought = parseQuery(query);
  const isSought = (word: string): boolean => countMatches(word, { ...sought, typed: [] }).size > 0;
  const literals = [...sought.typed, lastWordOf(query)].filter(Boolean).sort((a, b) => b.length - a.length);
  const typed = literals.length > 0 ? new RegExp(literals.map(escapeRegExp).join("|"), "gi") : undefined;
  return (text) => {
    const words = [...text.matchAll(WORD)].filter(([word]) => isSought(word));
    const matches = [...words, ...(typed ? text.matchAll(typed) : [])];
    return joinOverlaps(matches.map(({ 0: found, index }) => ({ start: index, end: index + found.length })));
  };
}

function joinOverlaps(matches: Match[]): Match[] {
  const joined: Match[] = [];
  for (const match of matches.sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && match.start <= last.end) last.end = Math.max(last.end, match.end);
    else joined.push(match);
  }
  return joined;
}

/** Puts each match in the element's text into a `mark`. */
export function markMatches(element: Element, query: string): void {
  const find = createFinder(query);
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  for (const node of nodes) {
    for (const { start, end } of find(node.data).reverse()) {
      node.splitText(end);
      const found = node.splitText(start);
      found.replaceWith(el("mark", found.data));
    }
  }
}
