// Markdown as inert HTML: raw HTML is shown as text, no image is loaded, and a link leads within the page or to the web.
import type { Token } from "markdown-it";
import type { StaleLine } from "../../recall/code/stale.ts";
import { createMarkdown, type Link, linkOf } from "../../wiki/markdown.ts";
import { splitFrontmatter } from "../../wiki/page.ts";
import { findSources, STATUS_LABEL } from "../../wiki/sources.ts";
import { slugOf } from "./data.ts";

/** Where a link leads in the view. With no `href` it is shown as text; `label` is for a wikilink with no alias. */
export type Destination = { href?: string; kind: "page" | "source" | "web" | "file" | "broken"; label?: string };
export type Rendered = { html: string; stale: number; unconfirmed: number };
type Context = { follow: (link: Link) => Destination; stale: StaleLine[]; marked: Omit<Rendered, "html"> };

const markdown = createMarkdown();
const { escapeHtml } = markdown.utils;
const COMMENT = /<!--[\s\S]*?(?:-->|$)|<a id="\w+"><\/a>/g;
const HARMLESS = /^<(?:br\s*\/?|\/?(?:kbd|sub|sup))>$/i;
const FOLDED_HTML_CHARS = 300;

/** The first heading is left out where it only repeats `title`. */
export function render(text: string, follow: Context["follow"], stale: StaleLine[] = [], title = ""): Rendered {
  const { body, bodyLine } = splitFrontmatter(text);
  const tokens = markdown.parse(body, {});
  if (tokens[0]?.tag === "h1" && slugOf(tokens[1]?.content ?? "") === slugOf(title)) tokens.splice(0, 3);
  const context = { follow, stale, marked: { stale: 0, unconfirmed: 0 } };
  let line = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.map) line = bodyLine + token.map[0] + 1;
    // The page's policy forbids inline styles, which only table cells have.
    if (token.attrGet("style")) token.attrs = [["class", String(token.attrGet("style")).replace("text-align:", "")]];
    if (token.type === "heading_open") token.attrSet("data-at", slugOf(tokens[index + 1]?.content ?? ""));
    if (token.type === "html_block") token.content = htmlAsText(token.content);
    if (token.type === "inline")
      Object.assign(token, { type: "html_block", content: renderInline(token, line, context) });
  }
  return { html: markdown.renderer.render(tokens, markdown.options, {}), ...context.marked };
}

function htmlAsText(html: string): string {
  const text = html.replace(COMMENT, "").trim();
  const shown = text && `<pre>${escapeHtml(text)}</pre>\n`;
  return text.length > FOLDED_HTML_CHARS ? `<details><summary>HTML, as text</summary>${shown}</details>\n` : shown;
}

/** The text of one paragraph, item, heading or cell, marked if it is stale or unconfirmed. */
function renderInline({ content, children }: Token, line: number, { follow, stale, marked }: Context): string {
  const last = line + content.split("\n").length - 1;
  const faults = stale.filter((each) => each.line >= line && each.line <= last && content.includes(each.span));
  const ends: string[] = [];
  let unconfirmed = false;
  const pieces = (children ?? []).map((token) => {
    const link = linkOf(token, line);
    if (link?.kind === "image") return `<span class="image">${escapeHtml(token.content || link.target)}</span>`;
    if (link) {
      const destination = follow(link);
      const [open, close] = tagsFor(destination, link);
      if (link.kind === "wiki") {
        return open + escapeHtml(token.content.split("|")[1] ?? destination.label ?? token.content) + close;
      }
      ends.push(close);
      return open;
    }
    if (token.type === "link_close") return ends.pop() ?? "";
    if (token.type === "html_inline") {
      return HARMLESS.test(token.content) ? token.content : escapeHtml(token.content.replace(COMMENT, ""));
    }
    if (token.type === "code_inline" && faults.some(({ span }) => span === token.content))
      token.attrSet("class", "gone");
    const html = markdown.renderer.renderInline([token], markdown.options, {});
    if (token.type !== "text" || !STATUS_LABEL.test(html)) return html;
    unconfirmed = true;
    return html.replace(STATUS_LABEL, '<span class="badge unconfirmed">$1</span>');
  });
  marked.stale += Number(faults.length > 0);
  marked.unconfirmed += Number(unconfirmed);
  const sourced = findSources(content).length > 0;
  const classes = [sourced && "sourced", faults.length > 0 && "stale", unconfirmed && "hedged"].filter(Boolean);
  // The brackets around sources are not needed once they look like labels.
  const html = pieces.join("").replace(/\((<a class="source"[^<]*<\/a>(?:, <a class="source"[^<]*<\/a>)*)\)/g, "$1");
  const causes = faults.map(({ message }) => `<span class="cause">${codeSpans(message)}</span>`).join("");
  return classes.length > 0 ? `<span class="${classes.join(" ")}">${html}</span>${causes}` : html;
}

function tagsFor({ href, kind }: Destination, { target }: Link): [string, string] {
  if (!href) {
    const note = kind === "broken" ? "This link leads nowhere" : "Not part of this view";
    return [`<span class="${kind}" title="${note}: ${escapeHtml(target)}">`, "</span>"];
  }
  const outward = kind === "web" ? ' target="_blank" rel="noreferrer"' : "";
  return [`<a class="${kind}" href="${escapeHtml(href)}"${outward}>`, "</a>"];
}

function codeSpans(message: string): string {
  return escapeHtml(message).replace(/`([^`]+)`/g, "<code>$1</code>");
}
