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
