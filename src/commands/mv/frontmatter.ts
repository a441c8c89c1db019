// Frontmatter field by field, so that one broken field spoils no other, and the rest keeps its bytes.

import { parseDocument, stringify } from "yaml";
import type { LineRange } from "../../base/text.ts";
import { type Article, textOf } from "../../wiki/article.ts";
import { splitFrontmatter } from "../../wiki/frontmatter.ts";
import { type ArticleFile, type LineEdit, type MovedLine, movedLinesOf } from "./rewrite.ts";

type Field = LineRange & { key: string };

const KEY = /^([^\s#:-][^:]*):/;
/** These name the article that goes. Its title and summary live on in the text. */
const OWN_FIELDS = ["title", "summary", "description"];

export const bodyLineOf = ({ lines }: Article): number => splitFrontmatter(lines.join("\n")).bodyLine;

export function listFields(article: Article): Field[] {
  const yaml = article.lines.slice(0, Math.max(0, bodyLineOf(article) - 1));
  const starts = yaml.flatMap((line, start) => {
    const key = KEY.exec(line)?.[1];
    return key ? { key: key.trim().toLowerCase(), start } : [];
  });
  return starts.map((field, index) => ({ ...field, end: starts[index + 1]?.start ?? yaml.length }));
}

/** Fields that `into` lacks are added, and two lists become one. `dropped` are those where the value of `into` won. */
export function mergeFields(from: ArticleFile, into: ArticleFile): { edits: LineEdit[]; dropped: string[] } {
  const present = listFields(into.article);
  const edits: LineEdit[] = [];
  const added: MovedLine[] = [];
  const dropped: string[] = [];
  for (const field of listFields(from.article).filter(({ key }) => !OWN_FIELDS.includes(key))) {
    const other = present.find(({ key }) => key === field.key);
    if (!other) {
      added.push(...movedLinesOf(from, field));
      continue;
    }
    const [ours, theirs] = [readValue(from.article, field), readValue(into.article, other)];
    if (Array.isArray(ours) || Array.isArray(theirs)) edits.push(...joinLists(from, field, into, other));
    else if (ours === undefined || JSON.stringify(ours) !== JSON.stringify(theirs)) {
      dropped.push(textOf(from.article, field));
    }
  }
  return { edits: [...edits, ...addFields(into.article, added)], dropped };
}

function readValue(article: Article, field: Field): unknown {
  const document = parseDocument(textOf(article, field), { schema: "failsafe" });
  return document.errors.length > 0 ? undefined : Object.values(document.toJS() ?? {})[0];
}

function joinLists(from: ArticleFile, field: Field, into: ArticleFile, other: Field): LineEdit[] {
  const itemsOf = ({ file, article }: ArticleFile, each: Field): MovedLine[] => {
    const value = readValue(article, each) ?? textOf(article, each).replace(KEY, "").trim();
    const items = [value].flat().filter((item) => item !== "");
    // Each item is a line of its own, because a path in it is read from where it came.
    const render = (item: unknown): string => stringify(item, { lineWidth: 0, collectionStyle: "flow" }).trimEnd();
    return items.map((item) => ({ text: `  - ${render(item)}`, origin: { file, index: each.start } }));
  };
  const theirs = itemsOf(into, other);
  const more = itemsOf(from, field).filter((item) => !theirs.some(({ text }) => text === item.text));
  const key = { text: KEY.exec(into.article.lines[other.start] ?? "")?.[0] ?? "" };
  return more.length > 0 ? [{ ...other, lines: [key, ...theirs, ...more] }] : [];
}

function addFields(article: Article, lines: MovedLine[]): LineEdit[] {
  if (lines.length === 0) return [];
  const closing = bodyLineOf(article) - 1;
  if (closing >= 0) return [{ start: closing, end: closing, lines }];
  return [{ start: 0, end: 0, lines: [{ text: "---" }, ...lines, { text: "---" }] }];
}
