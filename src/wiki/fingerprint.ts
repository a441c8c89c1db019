// When two texts say the same: a formatter or a checkout may have passed over one of them.

import { hash } from "../base/hash.ts";
import { toLf } from "../base/text.ts";

/** What opens a line before its words: indentation, quote signs and list markers. */
export const LINE_LEAD = /^(?:[ \t]*(?:>|[-*+](?=[ \t])|\d+[.)](?=[ \t])))*[ \t]*/;

const FENCE = /^(?:```|~~~)/;
/** A rule, a heading's underline, or the row under a table's head. */
const RULE = /^[-=*_|:\s]*$/;
/** A link's definition, which a formatter may wrap, or drop if nothing uses it. */
const DEFINITION = /^\[[^\]^\n]+\]:\s+\S+(?:\s+["'(].*)?$/gm;
const HEADING = /^#+\s(.*?)[\s#.,;:!]*$/;
const AUTOLINK = /<((?:\w+:|[\w.+-]+@)[^\s<>]+)>/g;
const MARKUP = /[\s*_`|\\]|(?<=~)~|(?<!\S)#+/g;
/** Formatters rewrite the code in a fence too. */
const CODE_STYLE = /[;,"()>]/g;
const LINK_TARGET = /(?<=\]\()(?:[^()]|\([^()]*\))*|(?<=\[\[)[^[\]|]*(?=\||\]\])/g;

/** The words and signs of a Markdown text, without all that a formatter is free to change. */
export function wordingOf(markdown: string): string {
  let inFence = false;
  const lines = toLf(markdown)
    .normalize("NFC")
    .replace(DEFINITION, "")
    .split("\n")
    .map((whole) => {
      const line = whole.replace(LINE_LEAD, "");
      if (FENCE.test(line)) inFence = !inFence;
      if (FENCE.test(line) || RULE.test(line)) return "";
      const words = line.replace(HEADING, "$1").replace(AUTOLINK, "$1").replace(MARKUP, "").replaceAll("'", '"');
      return inFence ? words.replace(CODE_STYLE, "").toLowerCase() : words;
    });
  return lines.join("").replaceAll(",]", "]");
}

/** A short name for the words of a block. It ignores where links lead, so that moving an article keeps it. */
export function fingerprint(words: string): string {
  return hash(wordingOf(words.replace(LINK_TARGET, "")), 6);
}
