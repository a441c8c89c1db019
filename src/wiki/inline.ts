// The links and code spans of a block, each with its place in the file.

import type { Token } from "markdown-it";
import type { Link, Stretch } from "./markdown.ts";
import { linkOf, linkTo, sharedParser } from "./markdown.ts";

/** `line` counts from 1. */
export type CodeSpan = { text: string; line: number };

const BRACKET = /[[\]]/g;

const bracketsIn = (text: string): number[] => [...text.matchAll(BRACKET)].map(({ index }) => index);

/** `inlines` are the tokens of one paragraph, heading or table row, and `lines` are its lines from index `start`. */
export function readInlines(inlines: Token[], lines: string[], start: number): { links: Link[]; spans: CodeSpan[] } {
  const links: Link[] = [];
  const spans: CodeSpan[] = [];
  // A token's text is the file's, less markers and padding. Those hold no brackets, so the brackets of the two pair up.
  const places = lines.flatMap((text, index) => bracketsIn(text).map((column) => ({ line: start + index, column })));
  let passed = 0;
  for (const { content, children } of inlines) {
    const placeAt = new Map(bracketsIn(content).map((offset) => [offset, places[passed++]]));
    const lineAt = createLineFinder(content, start + 1);
    for (const token of children ?? []) {
      const line = lineAt(Number(token.meta?.offset));
      const link = linkOf(token, line);
      if (token.type === "code_inline") spans.push({ text: token.content, line });
      if (!link) continue;
      const place = placeAt.get(Number(link.kind === "wiki" ? token.meta?.offset : token.meta?.textEnd));
      const written = place && token.markup !== "autolink" ? lines[place.line - start] : undefined;
      links.push({ ...link, range: place && written ? findTarget(link.kind, written, place) : undefined });
    }
  }
  return { links, spans };
}

/** For offsets that never go back. One that is not a number is on the line of the one before. */
function createLineFinder(content: string, firstLine: number): (offset: number) => number {
  let line = firstLine;
  let lineEnd = content.indexOf("\n");
  return (offset) => {
    for (; lineEnd >= 0 && lineEnd < offset; line++) lineEnd = content.indexOf("\n", lineEnd + 1);
    return line;
  };
}

/** `column` is that of a wikilink's first bracket, or of the bracket that ends another link's text. */
function findTarget(kind: Link["kind"], text: string, at: { line: number; column: number }): Stretch | undefined {
  const { line, column } = at;
  if (kind !== "wiki") return text[column + 1] === "(" ? destinationAt(text, line, column + 2)?.range : undefined;
  const from = column + 2;
  return { line, from, to: from + text.slice(from).search(/\\?\||\]\]/) };
}

function destinationAt(text: string, line: number, column: number): { url: string; range: Stretch } | undefined {
  const from = column + Math.max(0, text.slice(column, column + 100).search(/\S/));
  const { ok, pos, str } = sharedParser().helpers.parseLinkDestination(text, from, text.length);
  return ok ? { url: str, range: { line, from, to: pos } } : undefined;
}

/** The link in a line such as `[runbook]: ops/runbook.md`. */
export function readDefinition(text: string, index: number): Link | undefined {
  const found = destinationAt(text, index, text.indexOf("]:") + 2);
  return found && { ...linkTo("markdown", found.url, index + 1), range: found.range };
}
