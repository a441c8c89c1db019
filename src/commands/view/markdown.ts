// The view's Markdown: the wiki's own, with bare URLs and footnotes.

import footnotes from "markdown-it-footnote";
import { createMarkdown, type Link } from "../../wiki/markdown.ts";
import { route } from "./data.ts";
import type { Destination } from "./follow.ts";

/** `address` is the screen on which the text stands. */
export type Setting = { address: Record<string, string>; follow: (link: Link) => Destination };

export const markdown = createMarkdown().set({ linkify: true }).use(footnotes);
export const escapeHtml = markdown.utils.escapeHtml;
export const COMMENT = /<!--[\s\S]*?(?:-->|$)|<a id="\w+"><\/a>/g;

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
  markdown.renderer.rules[type] = (tokens, index, _options, setting) => {
    const hrefOf = (at: string): string => escapeHtml(route({ ...(setting as Setting).address, at }));
    return renderPart(Number(tokens[index]?.meta?.id) + 1, hrefOf);
  };
}
