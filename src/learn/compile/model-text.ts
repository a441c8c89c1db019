// What a model's text may hold before it goes into an article.

import path from "node:path";
import { isInside } from "../../base/files.ts";
import { oneLine, toLf } from "../../base/text.ts";
import { missingFrom, namesIn } from "../../text/identifiers.ts";
import { overlap } from "../../text/negation.ts";
import { parseArticle } from "../../wiki/article.ts";
import type { Block } from "../../wiki/blocks.ts";
import type { Wiki } from "../../wiki/layout.ts";
import { EditFault } from "../../wiki/line-edits.ts";
import { isExternal, type Resolver } from "../../wiki/links.ts";
import type { Link } from "../../wiki/markdown.ts";
import { escapeMarks } from "../../wiki/notes.ts";
import { AMENDED, findSources, hrefTo, stripSources } from "../../wiki/sources.ts";
import { triggersOf } from "../../wiki/triggers.ts";
import type { Edit } from "./plan.ts";

const MAX_TRIGGERS = 12;
/** A few words, with no link, markup or control character. */
const TRIGGER = /^[^\p{C}<>[\]]{2,100}$/u;
const MAX_CROSS_LINK_CHARS = 300;
const MIN_LINK_SHARE = 0.5;
const POINTING_WORDS = /\b(?:see|related|details|about|more|covers)\b|см\.|смотри\S*|также|подробн\S*|связан\S*/gi;
/** These make a statement of what would be a list of topics. */
const STATES = /\b(?:must|never|always|not|should)\b|(?:^|\s)(?:не|нельзя|всегда|никогда|долж\S+)\s/i;

/** The text with its links made relative Markdown links that resolve. */
export function checkWords(wiki: Wiki, given: string, file: string, resolve: Resolver): string {
  if (/<!--\s*(?:cwm|curated)/i.test(given))
    throw new EditFault("the text may not hold a curated marker or a cwm mark");
  let text = escapeMarks(stripSources(toLf(given))).replaceAll(AMENDED, "amended");
  if (findSources(text).length > 0) throw new EditFault("leave sources out: code adds them");
  const outside = text.replace(/(`+)[^`]*\1/g, "");
  // An image is fetched by whoever views the page, which would tell a stranger what its address holds.
  if (/!\[|<(?:img|script|iframe|picture|video|style)\b/i.test(outside))
    throw new EditFault("the text may not hold an image or active HTML");
  for (const link of parseArticle(text).links.filter((each) => !isExternal(each))) {
    const target = resolve(file, link) ?? resolve(file, { ...link, kind: "wiki" });
    if (!target) throw new EditFault(`the link to "${link.target}" leads nowhere`);
    const isRight = !link.target || target === path.join(path.dirname(file), link.target);
    if (link.kind === "wiki" || (!isRight && isInside(wiki.knowledgeDir, target))) {
      text = repoint(text, link, hrefTo(file, target));
    }
  }
  return text;
}

function repoint(text: string, { kind, target, anchor }: Link, to: string): string {
  const href = to + (anchor && `#${anchor.toLowerCase().replaceAll(" ", "-")}`);
  if (kind !== "wiki") return text.replaceAll(`](${target}${anchor && `#${anchor}`})`, () => `](${href})`);
  return text.replace(/\[\[([^\]|#]+)[^\]|]*(?:\|([^\]]+))?\]\]/g, (whole, name: string, label?: string) =>
    name.trim() === target ? `[${label ?? path.basename(name, ".md")}](${href})` : whole,
  );
}

/** Whether the blocks are one pointer to an article, in that article's own words, and so claim nothing. */
export function isCrossLink(blocks: Block[], textAt: (link: Link) => string): boolean {
  const [block, ...more] = blocks;
  const links = block?.links.filter(({ target }) => /^[^:]*\.md$/i.test(target)) ?? [];
  if (!block || more.length > 0 || links.length === 0 || block.words.length > MAX_CROSS_LINK_CHARS) return false;
  const linked = links.map((link) => `${link.target} ${textAt(link)}`).join("\n");
  const words = block.words.replace(/\]\([^()]*\)/g, "]").replace(POINTING_WORDS, "");
  const { all, shared } = overlap(words, linked);
  const isKnown = missingFrom(linked, [...namesIn(words), ...(words.match(/\d+/g) ?? [])]).length === 0;
  return isKnown && shared >= all * MIN_LINK_SHARE && !STATES.test(words.replace(/\[[^\]]*\]/g, ""));
}

/** Those of an edit's triggers that the article lacks and has room for. An unfit one is dropped: it is worth no call. */
export function newTriggers(edit: Edit, article: string): string[] {
  const given = ("triggers" in edit && edit.triggers) || [];
  const present = triggersOf(article);
  const keyOf = (phrase: string): string => phrase.toLowerCase();
  const fit = given.map((phrase) => oneLine(phrase.replaceAll("`", ""))).filter((phrase) => TRIGGER.test(phrase));
  const fresh = fit.filter((phrase, at) => ![...present, ...fit.slice(0, at)].map(keyOf).includes(keyOf(phrase)));
  return fresh.slice(0, Math.max(0, MAX_TRIGGERS - present.length));
}
