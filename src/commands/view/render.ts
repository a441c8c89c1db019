// Markdown as inert HTML: raw HTML is shown as text, no image is loaded, and a link leads within the page or to the web.

import type { Token } from "markdown-it";
import { lettersOf } from "../../base/text.ts";
import type { StaleLine } from "../../code/stale.ts";
import { headingsOf } from "../../wiki/anchors.ts";
import { articleOf } from "../../wiki/article.ts";
import { splitFrontmatter } from "../../wiki/frontmatter.ts";
import { renderInline } from "./inline.ts";
import { COMMENT, escapeHtml, markdown, type Setting } from "./markdown.ts";

/** `stale` and `unconfirmed` count the marked lines. */
export type Rendered = { html: string; stale: number; unconfirmed: number };

const FOLDED_HTML_CHARS = 300;
const TASK = /^\[([ xX])\] /;

/** The first heading is left out where it only repeats `title`. */
export function render(page: { text: string }, setting: Setting & { title?: string; stale?: StaleLine[] }): Rendered {
  const { body, bodyLine } = splitFrontmatter(page.text);
  const tokens = withoutTitle(markdown.parse(body, {}), setting.title);
  const anchors = new Map(headingsOf(articleOf(page)).map(({ line, anchor }) => [line + 1, anchor]));
  const marked = { stale: 0, unconfirmed: 0 };
  let line = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.map) line = bodyLine + token.map[0] + 1;
    prepareBlock(token, anchors.get(line));
    if (token.type !== "inline") continue;
    const box = tokens[index - 2]?.type === "list_item_open" ? takeTaskBox(token) : "";
    const stale = staleIn(token, line, setting.stale);
    const { html, unconfirmed } = renderInline(token, setting, stale);
    marked.stale += Number(stale.length > 0);
    marked.unconfirmed += Number(unconfirmed);
    Object.assign(token, { type: "html_block", content: box + html });
  }
  return { html: markdown.renderer.render(tokens, markdown.options, setting), ...marked };
}

/** For a summary, which has no blocks. */
export function renderLine(text: string, setting: Setting): string {
  const [token] = markdown.parseInline(text, {});
  return token ? renderInline(token, setting, []).html : "";
}

function prepareBlock(token: Token, anchor = ""): void {
  const style = token.attrGet("style");
  // The page's policy forbids inline styles, which only table cells have.
  if (style) token.attrs = [["class", String(style).replace("text-align:", "")]];
  if (token.type === "heading_open") token.attrSet("data-at", anchor);
  if (token.type === "html_block") token.content = htmlAsText(token.content);
}

/** An empty element stays, so that a link to the heading has a place to land. */
function withoutTitle(tokens: Token[], title = ""): Token[] {
  const [open, text, close, ...rest] = tokens;
  const keyOf = (words = ""): string => lettersOf(words).toLowerCase();
  if (open?.tag !== "h1" || !close || keyOf(text?.content) !== keyOf(title)) return tokens;
  return [Object.assign(open, { tag: "span" }), Object.assign(close, { tag: "span" }), ...rest];
}

function htmlAsText(html: string): string {
  const text = html.replace(COMMENT, "").trim();
  const shown = text && `<pre>${escapeHtml(text)}</pre>\n`;
  return text.length > FOLDED_HTML_CHARS ? `<details><summary>HTML, as text</summary>${shown}</details>\n` : shown;
}

/** Takes `[ ]` or `[x]` off the start of a list item, and returns its box. */
function takeTaskBox({ content, children }: Token): string {
  const [first] = children ?? [];
  const mark = TASK.exec(content)?.[1];
  if (!mark || !first) return "";
  first.content = first.content.replace(TASK, "");
  return `<input type="checkbox" disabled${mark === " " ? "" : " checked"}> `;
}

function staleIn({ content }: Token, firstLine: number, stale: StaleLine[] = []): StaleLine[] {
  const lastLine = firstLine + content.split("\n").length - 1;
  return stale.filter(({ line, span }) => line >= firstLine && line <= lastLine && content.includes(span));
}
