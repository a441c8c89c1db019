// The places in an article that a link's `#anchor` can name.

import { lettersOf } from "../base/text.ts";
import type { Article } from "./article.ts";

/** `line` is an index. `anchor` is the one that forges give it: a repeated heading's ends in `-1`, `-2` and so on. */
export type Heading = { line: number; text: string; anchor: string };

const LINK_TARGET = /\]\([^()]*\)/g;

export function headingsOf({ blocks }: Article): Heading[] {
  const taken = new Set<string>();
  return blocks.flatMap(({ heading, start }) => {
    if (!heading) return [];
    const text = heading.text.replace(LINK_TARGET, "]");
    const slug = text
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
    let anchor = slug;
    for (let repeat = 1; taken.has(anchor) || anchor === ""; repeat++) anchor = `${slug}-${repeat}`;
    taken.add(anchor);
    return { line: start, text, anchor };
  });
}

/** A forge's anchor, or a heading's words in any spelling, as a wikilink has them. */
export function findAnchor(headings: Heading[], anchor: string): Heading | undefined {
  const keyOf = (text: string): string => lettersOf(text).toLowerCase();
  const key = keyOf(anchor);
  const exact = headings.find((heading) => heading.anchor === anchor || heading.text === anchor);
  return exact ?? headings.find((heading) => key !== "" && [heading.text, heading.anchor].map(keyOf).includes(key));
}

/** The index of the line that an anchor names: a heading, a block that ends in `^id`, or HTML with that id. */
export function lineOfAnchor(article: Article, anchor: string): number | undefined {
  if (anchor === "") return undefined;
  const isNamed = (line: string): boolean =>
    anchor.startsWith("^")
      ? line.trimEnd().endsWith(anchor)
      : [`id="${anchor}"`, `name="${anchor}"`, `{#${anchor}}`].some((mark) => line.includes(mark));
  const index = article.lines.findIndex(isNamed);
  return index >= 0 ? index : findAnchor(headingsOf(article), anchor)?.line;
}
