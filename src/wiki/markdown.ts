// The Markdown parser, taught wikilinks and where each inline token begins.

import type { MarkdownIt, StateInline, Token } from "markdown-it";

/** Part of one line: `line` is its index, and `from` and `to` are columns. */
export type Stretch = { line: number; from: number; to: number };
/**
 * `target` is decoded and has no `#anchor`; `url` is a Markdown link's own spelling. `line` counts from 1. `range`
 * covers the target and anchor as they are written; a link that only refers to a definition has none.
 */
export type Link = {
  kind: "wiki" | "markdown" | "image";
  target: string;
  anchor: string;
  line: number;
  url?: string;
  range?: Stretch;
};

/** markdown-it with a `wikilink` token, whose content is the text between the brackets. */
export function createMarkdown(): MarkdownIt {
  // Loaded here, because most hooks need no parser and cannot spare the milliseconds.
  const create = require("markdown-it") as (options: { html: boolean }) => MarkdownIt;
  const markdown = create({ html: true });
  markdown.inline.ruler.before("link", "wikilink", readWikilink);
  // markdown-it gives lines for blocks only. This records where an inline token begins, and where a link's text ends.
  markdown.inline.State = class extends markdown.inline.State {
    override push(...args: Parameters<StateInline["push"]>): Token {
      const textEnd = args[0] === "image" ? markdown.helpers.parseLinkLabel(this, this.pos + 1, false) : this.posMax;
      return Object.assign(super.push(...args), { meta: { offset: this.pos, textEnd } });
    }
  };
  return markdown;
}

let shared: MarkdownIt | undefined;

/** This one keeps the tokens of link definitions, which a renderer would have no use for. */
export function sharedParser(): MarkdownIt {
  shared ??= createMarkdown().disable("strip_references");
  return shared;
}

function readWikilink(state: StateInline, silent: boolean): boolean {
  if (!state.src.startsWith("[[", state.pos)) return false;
  const match = /^\[\[([^\s[\]][^[\]\n]*)\]\](?!\()/.exec(state.src.slice(state.pos, state.pos + 500));
  if (!match?.[1] || state.pos + match[0].length > state.posMax) return false;
  if (!silent) state.push("wikilink", "", 0).content = match[1];
  state.pos += match[0].length;
  return true;
}

/** The link that an inline token makes, if any. */
export function linkOf(token: Token, line: number): Link | undefined {
  if (token.type === "wikilink") {
    const [target = "", anchor = ""] = (token.content.split(/\\?\|/)[0] ?? "").split("#");
    return { kind: "wiki", target: target.trim(), anchor, line };
  }
  if (token.type !== "link_open" && token.type !== "image") return undefined;
  const url = String(token.attrGet("href") ?? token.attrGet("src") ?? "");
  return linkTo(token.type === "image" ? "image" : "markdown", url, line);
}

export function linkTo(kind: Link["kind"], url: string, line: number): Link {
  const [target = "", anchor = ""] = url.split("#").map((part) => sharedParser().utils.lib.mdurl.decode(part, ""));
  return { kind, target, anchor, line, url };
}

// The links and code spans of a block, each with its place in the file.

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
    if (!link) return [];
    return { ...link, range: place && token.markup !== "autolink" ? findTarget(link.kind, place) : undefined };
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
