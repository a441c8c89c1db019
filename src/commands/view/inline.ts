// The text of one paragraph, item, heading or cell, with its labels, its sources and the reason why it is stale.

import type { Token } from "markdown-it";
import type { StaleLine } from "../../code/stale.ts";
import { type Link, linkOf } from "../../wiki/markdown.ts";
import { findLabels, findSources, type Labels } from "../../wiki/sources.ts";
import type { Destination } from "./follow.ts";
import { COMMENT, escapeHtml, markdown, type Setting } from "./markdown.ts";

const HARMLESS = /^<(?:br\s*\/?|\/?(?:kbd|sub|sup))>$/i;
const HEDGES = ["planned", "unverified", "doubted", "unmerged"];
/** Text in brackets is group 1. Code and tags are matched so that the brackets in them are passed over. */
const BRACKETED = /<code[^>]*>[^<]*<\/code>|<[^>]*>|\(((?:[^()<]|<code>[^<]*<\/code>)*)\)/g;
const SOURCE = '<(?:a class="source"|span class="missing")[^<]*</(?:a|span)>';
const SOURCES = new RegExp(`\\((${SOURCE}(?:, ${SOURCE})*)\\)`, "g");
const TOOLTIPS: Partial<Record<Destination["kind"], string>> = {
  broken: "This link leads nowhere",
  missing: "No log in this checkout holds this entry",
};

export function renderInline(
  { content, children }: Token,
  setting: Setting,
  stale: StaleLine[],
): { html: string; unconfirmed: boolean } {
  const labels = findLabels(content);
  // The brackets around sources are not needed once they look like labels.
  const plain = renderTokens(children ?? [], setting, stale).replace(SOURCES, "$1");
  const html = withBadges(plain, labels);
  const unconfirmed = html.includes('<span class="badge unconfirmed">');
  const classes = [findSources(content).length > 0 && "sourced", stale.length > 0 && "stale", unconfirmed && "hedged"];
  const names = classes.filter(Boolean).join(" ");
  const causes = stale.map(
    ({ message }) => ` <span class="cause"><strong>stale:</strong> ${codeSpans(message)}</span>`,
  );
  return { html: names ? `<span class="${names}">${html}</span>${causes.join("")}` : html, unconfirmed };
}

function renderTokens(tokens: Token[], setting: Setting, stale: StaleLine[]): string {
  const ends: string[] = [];
  const pieces = tokens.map((token) => {
    const link = linkOf(token, 0);
    if (!link) return token.type === "link_close" ? (ends.pop() ?? "") : renderText(token, setting, stale);
    if (link.kind === "image") return `<span class="image">${escapeHtml(token.content || link.target)}</span>`;
    const destination = setting.follow(link);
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
function renderText(token: Token, setting: Setting, stale: StaleLine[]): string {
  const { type, content } = token;
  if (type === "softbreak") return " ";
  if (type === "html_inline") return HARMLESS.test(content) ? content : escapeHtml(content.replace(COMMENT, ""));
  if (type === "code_inline" && stale.some(({ span }) => span === content)) token.attrSet("class", "gone");
  return markdown.renderer.renderInline([token], markdown.options, setting);
}

function withBadges(html: string, labels: Labels): string {
  return html.replace(BRACKETED, (whole, words?: string) => {
    const [name] = words ? Object.keys(findLabels(whole)) : [];
    if (!name || !(name in labels)) return whole;
    return `<span class="badge ${HEDGES.includes(name) ? "unconfirmed" : name}">${words}</span>`;
  });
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
