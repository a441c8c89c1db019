// Markdown as inert HTML: raw HTML is shown as text, no image is loaded, and a link leads within the page or to the web.

import type { Token } from "markdown-it";
import footnotes from "markdown-it-footnote";
import { lettersOf, oneLine } from "../../base/text.ts";
import type { StaleLine } from "../../code/stale.ts";
import { articleOf } from "../../wiki/article.ts";
import { splitFrontmatter } from "../../wiki/frontmatter.ts";
import { headingsOf } from "../../wiki/links.ts";
import { createMarkdown, type Link, linkOf } from "../../wiki/markdown.ts";
import { detailsOf } from "../../wiki/notes.ts";
import { findLabels, findSources, type Labels, stripLabels, stripSources } from "../../wiki/sources.ts";
import { route } from "./data.ts";
import type { Destination } from "./follow.ts";

/** `stale` and `unconfirmed` count the marked lines. */
type Rendered = { html: string; stale: number; unconfirmed: number };

const FOLDED_HTML_CHARS = 300;
const TASK = /^\[([ xX])\] /;

/** The first heading is left out where it only repeats `title`. */
export function render(page: { text: string }, screen: Screen & { title?: string; stale?: StaleLine[] }): Rendered {
  const { body, bodyLine } = splitFrontmatter(page.text);
  const tokens = withoutTitle(markdown.parse(body, {}), screen.title);
  const anchors = new Map(headingsOf(articleOf(page)).map(({ line, anchor }) => [line + 1, anchor]));
  const marked = { stale: 0, unconfirmed: 0 };
  let line = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.map) line = bodyLine + token.map[0] + 1;
    prepareBlock(token, anchors.get(line));
    if (token.type !== "inline") continue;
    const box = tokens[index - 2]?.type === "list_item_open" ? takeTaskBox(token) : "";
    const stale = staleIn(token, line, screen.stale);
    const { html, unconfirmed } = renderInline(token, screen, stale);
    marked.stale += Number(stale.length > 0);
    marked.unconfirmed += Number(unconfirmed);
    Object.assign(token, { type: "html_block", content: box + html });
  }
  return { html: markdown.renderer.render(tokens, markdown.options, screen), ...marked };
}

/** For a summary, which has no blocks. */
export function renderLine(text: string, screen: Screen): string {
  const [token] = markdown.parseInline(text, {});
  return token ? renderInline(token, screen, []).html : "";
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

// The view's Markdown: the wiki's own, with bare URLs and footnotes.

/** `address` is the screen on which the text stands. */
type Screen = { address: Record<string, string>; follow: (link: Link) => Destination };

const markdown = createMarkdown().set({ linkify: true }).use(footnotes);
const escapeHtml = markdown.utils.escapeHtml;
const COMMENT = /<!--[\s\S]*?(?:-->|$)|<a id="\w+"><\/a>/g;

// Or `README.md` and `setup.py` would be taken for sites.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

/** The page's fragment names its screen, so a footnote cannot have one to itself. */
const FOOTNOTE_PARTS: Record<string, (number: number, hrefOf: (at: string) => string) => string> = {
  footnote_ref: (number, hrefOf) =>
    `<sup data-at="cited:${number}"><a href="${hrefOf(`note:${number}`)}">[${number}]</a></sup>`,
  footnote_open: (number) => `<li data-at="note:${number}">`,
  footnote_anchor: (number, hrefOf) => ` <a href="${hrefOf(`cited:${number}`)}" title="Back to the text">↑</a>`,
};

for (const [type, renderPart] of Object.entries(FOOTNOTE_PARTS)) {
  markdown.renderer.rules[type] = (tokens, index, _options, screen) => {
    const hrefOf = (at: string): string => escapeHtml(route({ ...(screen as Screen).address, at }));
    return renderPart(Number(tokens[index]?.meta?.id) + 1, hrefOf);
  };
}

// The text of one paragraph, item, heading or cell, with its labels, its sources and the reason why it is stale.

const HARMLESS = /^<(?:br\s*\/?|\/?(?:kbd|sub|sup))>$/i;
const HEDGES = ["planned", "unverified", "doubted", "unmerged", "corrected", "to be replaced"];
/** The words that open a guard or a symptom, which a code span follows. */
const DETAIL = /\b(?:(Symptoms?):|(?:Never|Before): (?:run|edit))(?= <code)/g;
/** Text in brackets is group 1. Code and tags are matched so that the brackets in them are passed over. */
const BRACKETED = /<code[^>]*>[^<]*<\/code>|<[^>]*>|\(((?:[^()<]|<code>[^<]*<\/code>)*)\)/g;
const SOURCE = '<(?:a class="source"|span class="missing")[^<]*</(?:a|span)>';
const SOURCES = new RegExp(`\\((${SOURCE}(?:, ${SOURCE})*)\\)`, "g");
const TOOLTIPS: Partial<Record<Destination["kind"], string>> = {
  broken: "This link leads nowhere",
  missing: "No log in this checkout holds this entry",
};

function renderInline({ content, children }: Token, screen: Screen, stale: StaleLine[]) {
  const labels = findLabels(content);
  // The brackets around sources are not needed once they look like labels.
  const plain = renderTokens(children ?? [], screen, stale).replace(SOURCES, "$1");
  const html = withDetailBadges(withBadges(plain, labels), content);
  const unconfirmed = html.includes('<span class="badge unconfirmed">');
  const classes = [findSources(content).length > 0 && "sourced", stale.length > 0 && "stale", unconfirmed && "hedged"];
  const names = classes.filter(Boolean).join(" ");
  const causes = stale.map(
    ({ message, differs }) =>
      ` <span class="cause">${differs ? "" : "<strong>stale:</strong> "}${codeSpans(message)}</span>`,
  );
  return { html: names ? `<span class="${names}">${html}</span>${causes.join("")}` : html, unconfirmed };
}

function renderTokens(tokens: Token[], screen: Screen, stale: StaleLine[]): string {
  const ends: string[] = [];
  const pieces = tokens.map((token) => {
    const link = linkOf(token, 0);
    if (!link) return token.type === "link_close" ? (ends.pop() ?? "") : renderText(token, screen, stale);
    if (link.kind === "image") return `<span class="image">${escapeHtml(token.content || link.target)}</span>`;
    const destination = screen.follow(link);
    const [open, close] = tagsFor(destination, link);
    if (link.kind === "wiki") {
      return open + escapeHtml(token.content.split("|")[1] ?? destination.label ?? token.content) + close;
    }
    ends.push(close);
    return open;
  });
  return pieces.join("");
}

/** A paragraph stays one line, so that search shows it whole. */
function renderText(token: Token, screen: Screen, stale: StaleLine[]): string {
  const { type, content } = token;
  if (type === "softbreak") return " ";
  if (type === "html_inline") return HARMLESS.test(content) ? content : escapeHtml(content.replace(COMMENT, ""));
  if (type === "code_inline" && stale.some(({ span }) => span === content)) token.attrSet("class", "gone");
  return markdown.renderer.renderInline([token], markdown.options, screen);
}

function withBadges(html: string, labels: Labels): string {
  return html.replace(BRACKETED, (whole, words?: string) => {
    const [name] = words ? Object.keys(findLabels(whole)) : [];
    if (!name || !(name in labels)) return whole;
    return `<span class="badge ${HEDGES.includes(name) ? "unconfirmed" : name}">${words}</span>`;
  });
}

function withDetailBadges(html: string, content: string): string {
  const { guards } = detailsOf(oneLine(stripLabels(stripSources(content))));
  return html.replace(DETAIL, (words, symptom) =>
    symptom || guards.length > 0 ? renderBadge(symptom ? "symptom" : "guard", words) : words,
  );
}

export function renderBadge(classes: string, words: string): string {
  return `<span class="badge ${classes}">${escapeHtml(words)}</span>`;
}

function tagsFor({ href, kind }: Destination, { target }: Link): [string, string] {
  if (href) {
    const outward = kind === "web" ? ' target="_blank" rel="noreferrer"' : "";
    return [`<a class="${kind}" href="${escapeHtml(href)}"${outward}>`, "</a>"];
  }
  const tooltip = `${TOOLTIPS[kind] ?? "Not part of this view"}: ${escapeHtml(target)}`;
  return [`<span class="${kind}" title="${tooltip}">`, `${kind === "missing" ? ": entry missing" : ""}</span>`];
}

function codeSpans(message: string): string {
  return escapeHtml(message).replace(/`([^`]+)`/g, "<code>$1</code>");
}
