import createMarkdownIt, { type MarkdownIt, type StateInline, type Token } from "markdown-it";
import type { LineRange } from "./curated.ts";
import { splitFrontmatter } from "./page.ts";

/** The unit that compile writes and cites. A list item's text is a paragraph with `depth` above 0. */
export type Block = LineRange & {
  kind: "paragraph" | "heading" | "code" | "table" | "html";
  /** How many list items enclose it. */
  depth: number;
  /** Of a heading: 1 to 6, and its text. */
  heading?: { level: number; text: string };
};
/** `target` is decoded and has no `#anchor`; `url` is a Markdown link's own spelling. Lines count from 1. */
export type Link = { kind: "wiki" | "markdown" | "image"; target: string; anchor: string; line: number; url?: string };
export type CodeSpan = { text: string; line: number };
export type Outline = { blocks: Block[]; links: Link[]; spans: CodeSpan[] };

const KINDS: Record<string, Block["kind"]> = {
  paragraph_open: "paragraph",
  heading_open: "heading",
  fence: "code",
  code_block: "code",
  table_open: "table",
  html_block: "html",
};

/** markdown-it with a `wikilink` token, whose content is the text between the brackets. */
export function createMarkdown(): MarkdownIt {
  const markdown = createMarkdownIt({ html: true });
  markdown.inline.ruler.before("link", "wikilink", readWikilink);
  // markdown-it gives lines for blocks only; this records where each inline token begins.
  markdown.inline.State = class extends markdown.inline.State {
    override push(...args: Parameters<StateInline["push"]>): Token {
      return Object.assign(super.push(...args), { meta: { offset: this.pos } });
    }
  };
  return markdown;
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
  const [target = "", anchor = ""] = url.split("#").map((part) => parser.utils.lib.mdurl.decode(part, ""));
  const kind = token.type === "image" ? "image" : "markdown";
  return { kind, target, anchor, line, url };
}

const parser = createMarkdown();

/** The blocks, links and code spans of an LF text, frontmatter aside. */
export function outlineOf(text: string): Outline {
  const { body, bodyLine } = splitFrontmatter(text);
  const outline: Outline = { blocks: [], links: [], spans: [] };
  const tokens = parser.parse(body, {});
  let depth = 0;
  let start = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.type.startsWith("list_item")) depth += token.nesting;
    if (token.map) start = bodyLine + token.map[0];
    const kind = KINDS[token.type];
    if (kind && token.map) {
      const block: Block = { kind, depth, start, end: bodyLine + token.map[1] };
      if (kind === "heading") block.heading = { level: Number(token.tag[1]), text: tokens[index + 1]?.content ?? "" };
      outline.blocks.push(block);
    }
    if (token.children) collectInline(token, start + 1, outline);
  }
  return outline;
}

function collectInline(inline: Token, firstLine: number, outline: Outline): void {
  let line = firstLine;
  let lineEnd = inline.content.indexOf("\n");
  for (const child of inline.children ?? []) {
    for (; lineEnd >= 0 && lineEnd < Number(child.meta?.offset); line++) {
      lineEnd = inline.content.indexOf("\n", lineEnd + 1);
    }
    const link = linkOf(child, line);
    if (link) outline.links.push(link);
    else if (child.type === "code_inline") outline.spans.push({ text: child.content, line });
  }
}
