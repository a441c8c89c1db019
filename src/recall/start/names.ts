// The list of the articles that a session is not given whole.

import { groupBy } from "../../base/lists.ts";
import { escapeTags } from "../../base/template.ts";
import { stripControls, takeFitting } from "../../base/text.ts";
import type { Listed } from "../lookup/overview.ts";
import type { Wording } from "./wording.ts";

/** A part can end only between lines, so a folder's names are spread over several. */
const NAMES_PER_LINE = 40;
const MAX_COUNTS_SHARE = 0.5;

const folderOf = ({ path }: Listed): string => path.slice(0, path.lastIndexOf("/") + 1) || "./";
const nameOf = ({ path }: Listed): string =>
  path.slice(path.lastIndexOf("/") + 1, path.endsWith(".md") ? -3 : undefined);
const describe = ({ path, about }: Listed): string => `- ${path}: ${about}`;

/** About what an article takes in the list by name alone, and what its summary adds to that. */
export const nameChars = (article: Listed): number => nameOf(article).length + 2;
export const summaryChars = (article: Listed): number => describe(article).length + 1 - nameChars(article);

/** Each by name. The first have their summaries while there is room; the last are counted by folder if there is none. */
export function listNames(articles: Listed[], room: number, wording: Wording): string {
  const terse = byName(articles);
  let spare = room - terse.length;
  if (spare < 0) return clean(byFolder(articles, room, wording));
  const plain = articles.findIndex((article) => {
    spare -= summaryChars(article);
    return spare < 0;
  });
  if (plain < 0) return clean(articles.map(describe).join("\0"));
  return clean([...articles.slice(0, plain).map(describe), byName(articles.slice(plain))].join("\0"));
}

export const terseChars = (articles: Listed[]): number => byName(articles).length;

/** Lines are parted by a NUL until `clean`, because a file's name may hold a line feed. */
function byName(articles: Listed[]): string {
  const lines: string[] = [];
  for (const [folder, own] of groupBy(articles, folderOf)) {
    for (let first = 0; first < own.length; first += NAMES_PER_LINE) {
      lines.push(
        `- ${folder}: ${own
          .slice(first, first + NAMES_PER_LINE)
          .map(nameOf)
          .join(", ")}`,
      );
    }
  }
  return lines.join("\0");
}

function byFolder(articles: Listed[], room: number, wording: Wording): string {
  const countsOf = (rest: Listed[]): string => {
    const folders = [...groupBy(rest, folderOf)].sort(([, a], [, b]) => b.length - a.length);
    const lines = folders.map(([folder, own]) => `- ${folder}: ${wording.more(own.length)}`);
    const shown = takeFitting(lines, room * MAX_COUNTS_SHARE);
    const others = folders.slice(shown.length).reduce((sum, [, own]) => sum + own.length, 0);
    return (others > 0 ? [...shown, wording.more(others)] : shown).join("\0");
  };
  let [fitting, tooMany] = [0, articles.length];
  const listOf = (named: number): string =>
    [byName(articles.slice(0, named)), countsOf(articles.slice(named))].filter(Boolean).join("\0");
  while (tooMany - fitting > 1) {
    const middle = (fitting + tooMany) >> 1;
    if (listOf(middle).length <= room) fitting = middle;
    else tooMany = middle;
  }
  return listOf(fitting);
}

function clean(list: string): string {
  return escapeTags(stripControls(list.replace(/[\n\t]/g, " ").replaceAll("\0", "\n")));
}
