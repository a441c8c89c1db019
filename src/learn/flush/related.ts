// The lines of the wiki that a conversation may have overturned: those that share a name or a file with it.

import { tally } from "../../base/lists.ts";
import { clip, oneLine, takeFitting } from "../../base/text.ts";
import { withoutRetracted } from "../../project/articles.ts";
import { readDays } from "../../project/logs.ts";
import { readArticles } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { namesIn } from "../../text/identifiers.ts";
import { overlap } from "../../text/negation.ts";
import { rarity } from "../../text/rank.ts";
import { articleOf, statementsOf } from "../../wiki/article.ts";
import type { Block } from "../../wiki/blocks.ts";
import type { NoteRef } from "../../wiki/notes.ts";
import { renderLabels } from "../../wiki/sources.ts";
import { newestDate } from "../compile/line-dates.ts";

/** `text` numbers the `lines` from 1. */
export type Related = { lines: Block[]; text: string };

const RELATED_CHARS = 3950;
const MAX_LINE_CHARS = 500;
/** A code span such as `git reset` is a name too. A shorter one is met by chance. */
const SPAN = /(?<=`)[^`\s][^`\n]{4,}[^`\s](?=`)/g;

/** Rare names first. A line that is newer than the conversation is not for it to correct. */
export function findRelated(project: Project, dialogue: string, date: string): Related {
  const said = new Set(namesIn(dialogue).flatMap(withBaseName));
  const sharedBy = (text: string): string[] => [
    ...new Set([
      ...namesIn(text).filter((name) => withBaseName(name).some((form) => said.has(form))),
      ...(text.match(SPAN) ?? []).filter((span) => dialogue.includes(span)),
    ]),
  ];
  const pages = readArticles(project).pages.filter(({ text }) => sharedBy(text).length > 0);
  const found = withoutRetracted(project, pages)
    .flatMap((page) => statementsOf(articleOf(page)))
    .filter(({ sources }) => newestDate(sources) <= date)
    .map((block) => ({ block, names: sharedBy(block.words) }))
    .filter(({ names }) => names.length > 0);
  const uses = tally(found.flatMap(({ names }) => names));
  const worthOf = (names: string[]): number =>
    names.reduce((sum, name) => sum + rarity(uses.get(name) ?? 0, found.length), 0);
  const lines = found.sort((a, b) => worthOf(b.names) - worthOf(a.names)).map(({ block }) => block);
  const shown = takeFitting(lines.map(showLine), RELATED_CHARS);
  return { lines: lines.slice(0, shown.length), text: shown.join("\n") };
}

const withBaseName = (name: string): string[] => [name, ...(/[^/]+\.\w+$/.exec(name) ?? [])];

function showLine({ words, labels }: Block, index: number): string {
  return `${index + 1}. ${clip(oneLine(`${words} ${renderLabels(labels)}`), MAX_LINE_CHARS)}`;
}

/** The notes that the lines came from: of each entry that a line cites, the one most like it. */
export function notesBehind(project: Project, lines: Block[]): NoteRef[] {
  const cited = lines.flatMap(({ words, sources }) => sources.map((source) => ({ ...source, words })));
  const entries =
    cited.length > 0
      ? readDays(
          project,
          cited.map(({ date }) => date),
        )
      : [];
  const refs = cited.flatMap(({ id, words }) => {
    const notes = entries.find((entry) => entry.id === id)?.notes ?? [];
    const [best] = notes.toSorted((a, b) => overlap(words, b.text).shared - overlap(words, a.text).shared);
    return best ? { id, number: best.number } : [];
  });
  return [...new Map(refs.map((ref) => [`${ref.id}#${ref.number}`, ref])).values()];
}
