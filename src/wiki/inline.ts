// The links and code spans of a block, each with its place in the file.

import type { Token } from "markdown-it";
import { type Link, linkOf, linkTo, type Stretch, sharedParser } from "./markdown.ts";

/** `line` counts from 1. */
export type CodeSpan = { text: string; line: number };

const BRACKET = /[[\]]/g;

const bracketsIn = (text: string): number[] => [...text.matchAll(BRACKET)].map(({ index }) => index);

/** `inlines` are the tokens of one paragraph, heading or table row, and `lines` are its lines from index `start`. */
export function readInlines(inlines: Token[], lines: string[], start: number): { links: Link[]; spans: CodeSpan[] } {
  // A token's text is the file's, less markers and padding. Those hold no brackets, so the brackets of the two pair up.
  const places = lines.flatMap((text, index) =>
    bracketsIn(text).map((column) => ({ line: start + index, column, text })),
  );
  let passed = 0;
  const tokens = inlines.flatMap(({ content, children }) => {
    const placeAt = new Map(bracketsIn(content).map((offset) => [offset, places[passed++]]));
    const lineAt = createLineFinder(content, start + 1);
    return (children ?? []).map((token) => ({
      token,
      line: lineAt(Number(token.meta?.offset)),
      place: placeAt.get(Number(token.type === "wikilink" ? token.meta?.offset : token.meta?.textEnd)),
    }));
  });
  const links = tokens.flatMap(({ token, line, place }) => {
    const link = linkOf(token, line);
    return link
      ? { ...link, range: place && token.markup !== "autolink" ? findTarget(link.kind, place) : undefined }
      : [];
  });
  const spans = tokens.flatMap(({ token, line }) =>
    token.type === "code_inline" ? { text: token.content, line } : [],
  );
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
function findTarget(kind: Link["kind"], at: { line: number; column: number; text: string }): Stretch | undefined {
  const { line, column, text } = at;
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
