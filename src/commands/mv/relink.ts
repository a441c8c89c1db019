// Each link is asked where it led before the move. It is rewritten only if it would no longer lead there.

import path from "node:path";
import { overlaps } from "../../base/text.ts";
import { headingsOf, lineOfAnchor } from "../../wiki/anchors.ts";
import { parseArticle } from "../../wiki/article.ts";
import { replaceStretches } from "../../wiki/article-edit.ts";
import type { Link } from "../../wiki/markdown.ts";
import { findLinks } from "./find-links.ts";
import type { Rewritten, Text } from "./rewrite.ts";
import { isBare, isRelative, type Names, relativeLike, respell, spell } from "./spell.ts";

/** `old` articles became the `rewritten` ones. A link to an old one that is gone leads to `heir`. */
export type Relocation = { before: Names; after: Names; old: Text[]; rewritten: Rewritten[]; heir: string };
/** `curated` are the changed links in curated blocks, and `stuck` those that are written in a way that defeats it. */
export type Relinked = { exact: string; changed: number; curated: Link[]; stuck: Link[] };
type Destination = { file: string; anchor: string };

export function relink(move: Relocation, { file, article, origins }: Rewritten): Relinked {
  const outdated = findLinks(article).flatMap((link) => {
    const origin = origins[link.line - 1];
    const to = origin && follow(move, link, origin.file, file);
    return to && (to.target !== link.target || to.anchor !== link.anchor) ? { link, to } : [];
  });
  const replacements = outdated.flatMap(({ link, to }) => respell(article, link, to) ?? []);
  const exact = replacements.length > 0 ? replaceStretches(article, replacements) : article.exact;
  const links = outdated.map(({ link }) => link);
  const isCurated = ({ line }: Link): boolean => overlaps(article.curated.ranges, { start: line - 1, end: line });
  return { exact, changed: replacements.length, curated: links.filter(isCurated), stuck: findStuck(links, exact) };
}

/** A link with no range follows its definition, unless its target stands on a line of its own. */
function findStuck(outdated: Link[], exact: string): Link[] {
  const unplaced = outdated.filter(({ range }) => !range);
  const now = unplaced.length > 0 ? parseArticle(exact).links : [];
  return unplaced.filter(({ line, url }) => now.some((link) => !link.range && link.line === line && link.url === url));
}

/** What a link that stood in `was` must say in `home`. */
function follow(move: Relocation, link: Link, was: string, home: string): Pick<Link, "target" | "anchor"> {
  const { kind, target } = link;
  const moved = isRelative(link) && path.dirname(was) !== path.dirname(home);
  const rebased = moved && target ? relativeLike(target, home, path.join(path.dirname(was), target)) : target;
  const old = move.before.resolve(was, link);
  // A link that leads nowhere goes on naming the same place: the file may be on another branch.
  if (!old) return { target: rebased, anchor: link.anchor };

  const { file, anchor } = destinationOf(move, old, link.anchor);
  if (target === "" && (file === home || anchor === "")) return { target, anchor };
  const madeAmbiguous = isBare(link) && move.after.countNamed(target) > Math.max(1, move.before.countNamed(target));
  const holds = file === old && !madeAmbiguous && move.after.resolve(home, { kind, target: rebased }) === file;
  const like = target === "" && kind !== "wiki" ? { ...link, target: path.basename(old) } : link;
  return { target: holds ? rebased : spell(move.after, like, home, file), anchor };
}

function destinationOf({ old, rewritten, heir }: Relocation, file: string, anchor: string): Destination {
  const text = old.find((each) => each.file === file);
  if (!text) return { file, anchor };
  const named = lineOfAnchor(text.article, anchor);
  for (const { file: now, article, origins } of rewritten) {
    const index = origins.findIndex((origin) => origin?.file === file && origin.index === named);
    if (index < 0) continue;
    if (lineOfAnchor(article, anchor) === index) return { file: now, anchor };
    return { file: now, anchor: headingsOf(article).find(({ line }) => line === index)?.anchor ?? anchor };
  }
  return { file: rewritten.some((each) => each.file === file) ? file : heir, anchor };
}
