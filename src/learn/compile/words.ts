// What a model's text may hold before it goes into an article.

import path from "node:path";
import { isInside } from "../../base/files.ts";
import { toLf } from "../../base/text.ts";
import { parseArticle } from "../../wiki/article.ts";
import { EditFault } from "../../wiki/edits.ts";
import type { Wiki } from "../../wiki/layout.ts";
import { isExternal, type Resolver } from "../../wiki/links.ts";
import { escapeMarks } from "../../wiki/notes.ts";
import { AMENDED, findSources, hrefTo, stripSources } from "../../wiki/sources.ts";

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
    const direct = resolve(file, link);
    const target = direct ?? resolve(file, { ...link, kind: "wiki" });
    if (!target) throw new EditFault(`the link to "${link.target}" leads nowhere`);
    const href = hrefTo(file, target) + (link.anchor && `#${link.anchor.toLowerCase().replaceAll(" ", "-")}`);
    if (link.kind === "wiki") {
      text = text.replace(/\[\[([^\]|#]+)[^\]|]*(?:\|([^\]]+))?\]\]/g, (whole, name: string, label?: string) =>
        name.trim() === link.target ? `[${label ?? path.basename(name, ".md")}](${href})` : whole,
      );
    } else if (
      link.target &&
      target !== path.join(path.dirname(file), link.target) &&
      isInside(wiki.knowledgeDir, target)
    ) {
      text = text.replaceAll(`](${link.target}${link.anchor && `#${link.anchor}`})`, () => `](${href})`);
    }
  }
  return text;
}
