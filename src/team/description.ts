// The description of the pull request: each new line with its quote. It is a list of lines that each stand alone, so
// that a later version can keep what people have done to it.

import type { Change } from "../base/changes.ts";
import { relativePath } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { groupBy } from "../base/lists.ts";
import { count, oneLine, takeFitting, toLf } from "../base/text.ts";
import { listWrittenEntries } from "../history/operations.ts";
import { type BlockEdit, blockEdits, newlyCited } from "../history/rebase.ts";
import { readVerdicts } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { type Block, parseBlock } from "../wiki/article.ts";
import { fingerprint } from "../wiki/fingerprint.ts";
import { describePage } from "../wiki/frontmatter.ts";
import { describeGuardChanges, guardsOf, lackedBy } from "../wiki/guards.ts";
import { isDated } from "../wiki/layout.ts";
import { type Entry, type LoggedNote, parseLog } from "../wiki/log.ts";
import { renderLabels } from "../wiki/sources.ts";
import { triggersOf } from "../wiki/triggers.ts";

const INTRO = "What cwm learnt in my sessions. Edit or delete any line in the files: it will not come back.";
/** For files that a filter may encrypt. The forge keeps a description as plain text. */
const NO_WORDS = "### The files pass a filter of git's, so their words are not repeated here";
const GUARDS = "### ⚠️ This changes guards, which stop the tool calls of everyone's agents";

const MAX_BODY_CHARS = 60_000;

/** A forge acts on the sign before a name or number, and on a link to an issue, also in the message of a squash. */
const ACTIVE = /[@#<]|[!%&~$](?=[\w"[])|:(?=\/\/)|\b(?:[Gg][Hh]|[A-Z][A-Z\d_]+)(?=-\d)/g;
const CODE_OR_SIGN = /(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|[\\`[<&~]/g;

/** Words stay words on the forge: they mention nobody, close no issue, and open no link, image or HTML. */
export function inert(text: string): string {
  const escaped = oneLine(text).replace(CODE_OR_SIGN, (match, code) => (code ? match : `\\${match}`));
  return escaped.replace(ACTIVE, "$&\u200b");
}

/** A note that the changes bring. */
type NewNote = LoggedNote & { entry: Entry };
/** `old` is left out where the words were forgotten or rejected. `hidesGuard` says that they held a guard. */
type Edit = { file: string; old?: Block; hidesGuard?: boolean; block?: Block; notes: NewNote[] };

/** The quotes are the words of the sessions, as far as this machine has them. Empty where nothing changes. */
export function describeChanges(project: Project, changes: Change[], isFiltered: boolean): string {
  if (changes.length === 0) return "";
  const [logs, articles] = [changes.filter(({ file }) => isDated(file)), changes.filter(({ file }) => !isDated(file))];
  const notes = logs.flatMap(listNewNotes);
  const retracted = new Set([...readVerdicts(project).names].map((name) => name.replace(/[-#].*/, "")));
  const edits = blockEdits(articles).map((edit) => readEdit(edit, notes, retracted));
  const unused = notes.filter((note) => !edits.some((edit) => edit.notes.includes(note)));
  const guards = describeGuards(edits, unused);
  if (isFiltered) return render([INTRO, ...guards.slice(0, 1), NO_WORDS]);
  const written = listWrittenEntries(project);
  const quoteOf = ({ entry, text }: NewNote): string[] => {
    const quote = written.find(({ id }) => id === entry.id)?.notes.find((note) => oneLine(note.text) === text)?.quote;
    return quote ? [`  > ${inert(quote)}`] : [];
  };
  const byFile = groupBy(edits, ({ file }) => file);
  const lines = [
    INTRO,
    ...guards,
    ...articles.flatMap((change) => [
      `### ${inert(relativePath(project.root, change.file))}`,
      ...describeHead(change),
      ...(byFile.get(change.file) ?? []).flatMap((edit) => [...describeEdit(edit), ...edit.notes.flatMap(quoteOf)]),
    ]),
    ...(logs.length > 0 ? ["### Logs", `- This adds to, or changes, ${count(logs.length, "log")}.`] : []),
    ...unused.flatMap((note) => [
      `- ${note.entry.result ? `Only in the log (${note.kind})` : "Not compiled yet"}: ${inert(note.text)}`,
      ...(note.entry.result ? [] : quoteOf(note)),
    ]),
  ];
  const shown = takeFitting(lines, MAX_BODY_CHARS);
  return render(shown.length < lines.length ? [...shown, "### The rest is in the diff"] : shown);
}

/** They come first. A note's guard holds before it is compiled. */
function describeGuards(edits: Edit[], unused: NewNote[]): string[] {
  const waiting = unused.filter(({ entry }) => !entry.result).map(({ text }) => text);
  const wordsOf = (side: "old" | "block"): string[] => edits.flatMap((edit) => edit[side]?.words ?? []);
  const changed = describeGuardChanges(wordsOf("old"), [...wordsOf("block"), ...waiting]);
  if (edits.some(({ hidesGuard }) => hidesGuard)) changed.push("Guard removed, with a line that I took back.");
  return changed.length > 0 ? [GUARDS, ...changed.map((line) => `- **${inert(line)}**`)] : [];
}

const isHeading = (line = ""): boolean => line.startsWith("### ");

function render(lines: string[]): string {
  const needsGap = (line: string, index: number): boolean => isHeading(line) && Boolean(lines[index - 1]);
  return lines.map((line, index) => (needsGap(line, index) ? `\n${line}` : line)).join("\n");
}

/** Those of a new entry, and of an older one that is compiled now. */
function listNewNotes({ file, before, after }: Change): NewNote[] {
  const old = parseLog(file, before);
  const isNew = ({ id, result }: Entry): boolean =>
    !old.some((other) => other.id === id && (other.result || result !== "used"));
  return parseLog(file, after)
    .filter(isNew)
    .flatMap((entry) => entry.notes.map((note) => ({ ...note, entry })));
}

function readEdit(edit: BlockEdit, all: NewNote[], retracted: Set<string>): Edit {
  const [old, block] = [edit.old, edit.text].map(parseBlock);
  const cited = newlyCited(edit);
  const isBehind = ({ entry, number }: NewNote): boolean => {
    const numbers = entry.written?.find(({ print }) => print === fingerprint(block?.words ?? ""))?.notes;
    return cited.includes(entry.id) && (numbers?.includes(number) ?? true);
  };
  const told = { file: edit.file, block, notes: all.filter(isBehind) };
  if (!old?.sources.some(({ id }) => retracted.has(id))) return { ...told, old };
  return { ...told, hidesGuard: lackedBy(guardsOf(block?.words ?? ""), guardsOf(old.words)).length > 0 };
}

function describeEdit({ old, block }: Edit): string[] {
  if (!block) return [`- Removed: ${old ? inert(old.words) : "a line that I took back"}`];
  const was = old && old.words !== block.words ? [`  - Was: ${inert(old.words)}`] : [];
  return [`- ${inert(`${block.words} ${renderLabels(block.labels)}`)}`, ...was];
}

/** A title, a summary and triggers are the model's words too. */
function describeHead({ before, after }: Change): string[] {
  if (after === null) return ["- This file is moved or removed."];
  const headOf = (text: string): string =>
    Object.values(describePage({ path: "", text: toLf(text) }))
      .filter(Boolean)
      .join(": ");
  const known = triggersOf(before ?? "");
  const triggers = triggersOf(after).filter((phrase) => !known.includes(phrase));
  return [
    ...(headOf(after) === headOf(before ?? "") ? [] : [`- Title and summary: ${inert(headOf(after))}`]),
    ...triggers.map((phrase) => `- New trigger, for which a prompt is given this article: ${inert(phrase)}`),
  ];
}

/**
 * The wanted description, with what people have done to the current one: a line of ours that they deleted stays out,
 * and theirs stay in their places. `written` are the hashes of our lines. Hashes, as the words may be forgotten.
 */
export function keepEdits(wanted: string, current: string, written: string[]): { body: string; written: string[] } {
  const keyOf = (line: string): string => hash(line.trim(), 8);
  const [ours, now] = [wanted.split("\n").filter(Boolean), toLf(current).trim().split("\n")];
  const [known, present] = [new Set(written), new Set(now.map(keyOf))];
  const deleted = written.filter((key) => !present.has(key));
  const kept = ours.filter((line) => !deleted.includes(keyOf(line)));
  const keptKeys = new Set(kept.map(keyOf));

  let above = "";
  const theirs = new Map<string, string[]>();
  for (const [index, line] of now.entries()) {
    const isOurGap = line === "" && isHeading(now[index + 1]);
    if (keptKeys.has(keyOf(line))) above = keyOf(line);
    else if (!known.has(keyOf(line)) && !isOurGap) theirs.set(above, [...(theirs.get(above) ?? []), line]);
  }
  const takeBelow = (key: string): string[] => theirs.get(key)?.splice(0) ?? [];
  const lines = [...takeBelow(""), ...kept.flatMap((line) => [line, ...takeBelow(keyOf(line))])];
  return { body: render(lines).trim(), written: [...keptKeys, ...deleted] };
}
