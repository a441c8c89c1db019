// Review on a terminal: each note with its lines, its quote and what the code says, and the person's verdict on it.

import { createInterface } from "node:readline/promises";
import { codeOf, explain, UserError } from "../../base/errors.ts";
import { relativePath } from "../../base/files.ts";
import { count, oneLine, toLf } from "../../base/text.ts";
import { findStale } from "../../code/stale.ts";
import { changesToRedraft, type Draft, type Drafts, readDrafts } from "../../history/drafts.ts";
import { listWrittenEntries } from "../../history/operations.ts";
import { type BlockEdit, blockEdits } from "../../history/rebase.ts";
import { transact } from "../../project/journal.ts";
import type { Project } from "../../project/project.ts";
import { wordsOfBlock } from "../../wiki/article.ts";
import { displayPath } from "../../wiki/layout.ts";
import { stripSources } from "../../wiki/sources.ts";
import { type Call, type Terminal, whenIdle } from "../command.ts";
import { type Line, styled } from "../output.ts";
import { type DraftedNote, describeGuards, readDraftedNotes } from "./notes.ts";
import { settleDrafts, type Verdict } from "./settle.ts";

/** `words` stand ready on the line, to be edited. */
type Ask = (question: string, words?: string) => Promise<string>;
type Step = { set: Drafts; note: DraftedNote; edits: BlockEdit[] };

const VERDICTS: Record<string, Verdict> = { a: "accept", r: "reject" };
const QUESTION = "[a]ccept, [r]eject, [e]dit, [s]kip or [q]uit? ";

/** Gives a closing line, or nothing where no note waits. Each verdict is written at once. */
export async function walkThrough(call: Call, project: Project, terminal: Terminal): Promise<string | undefined> {
  const names = waitingIn(project).map(({ name }) => name);
  if (names.length === 0) return undefined;
  const reader = createInterface(terminal);
  const closed = new AbortController();
  reader.on("close", () => closed.abort());
  const ask: Ask = (question, words = "") => {
    const answer = reader.question(question, { signal: closed.signal });
    reader.write(words);
    return answer;
  };
  try {
    for (const name of names) if ((await decideOn(call, project, name, ask)) === "quit") break;
  } catch (error) {
    // Ctrl-C and Ctrl-D end the walk, as quit does.
    if (!closed.signal.aborted && codeOf(error) !== "ABORT_ERR") throw error;
  } finally {
    reader.close();
  }
  return `${count(waitingIn(project).length, "note")} left to review.`;
}

function waitingIn(project: Project): DraftedNote[] {
  const set = readDrafts(project);
  return set ? readDraftedNotes(project, set).waiting : [];
}

/** Undefined once the note is settled, which another that shares its line may have done. */
function readStep(project: Project, name: string): Step | undefined {
  const set = readDrafts(project);
  const drafted = set && readDraftedNotes(project, set);
  const note = drafted?.waiting.find((each) => each.name === name);
  if (!set || !drafted || !note) return undefined;
  return { set, note, edits: blockEdits(set.drafts).filter((edit) => drafted.notesOf(edit).includes(note)) };
}

async function decideOn(call: Call, project: Project, name: string, ask: Ask): Promise<"quit" | "next"> {
  for (let step = readStep(project, name); step; step = readStep(project, name)) {
    call.print(describe(project, step));
    const answer = (await ask(QUESTION)).trim().toLowerCase().charAt(0);
    if (answer === "q") return "quit";
    if (answer === "s") break;
    try {
      if (answer === "e") await reword(project, step.edits, ask);
      const verdict = VERDICTS[answer];
      if (verdict) await whenIdle(call, project, async () => settleDrafts(project, verdict, [name]));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      call.warn(explain(error));
    }
  }
  return "next";
}

function describe(project: Project, { set, note, edits }: Step): Line[] {
  const written = listWrittenEntries(project).find(({ id }) => id === note.entry.id);
  const quote = written?.notes.find(({ text }) => oneLine(text) === note.text)?.quote;
  const shown = (block: string): string => oneLine(stripSources(block)).replace(/^[-*+] /, "");
  const lines = edits.flatMap(({ file, old, text }): Line[] => [
    `  ${displayPath(project, file)}`,
    !!old && [styled("red", `  - ${shown(old)}`)],
    !!text && [styled("green", `  + ${shown(text)}`)],
  ]);
  return [
    "",
    [styled("bold", note.name), `  ${note.kind}, ${note.entry.date}`],
    ...lines,
    ...describeGuards(edits, [note]).map((text): Line => [styled("yellow", `  ! ${text}`)]),
    !!quote && `  Quote: "${oneLine(quote)}"`,
    `  Code: ${findStaleness(project, set, edits).join("; ") || "nothing that it names has gone"}`,
  ];
}

function findStaleness(project: Project, { drafts }: Drafts, edits: BlockEdit[]): string[] {
  const pages = drafts
    .filter(({ file }) => edits.some((edit) => edit.file === file))
    .map(({ file, after }) => ({ path: relativePath(project.knowledgeDir, file), file, text: toLf(after) }));
  const isInEdit = (file: string, line: number): boolean => {
    const text = pages.find((page) => page.file === file)?.text.split("\n")[line - 1] ?? "";
    return edits.some((edit) => edit.file === file && edit.text?.includes(text));
  };
  return findStale(project, pages).stale.flatMap(({ file, line, reason }) => (isInEdit(file, line) ? reason : []));
}

/** The line keeps its labels and sources. A table or a piece of code is edited in `_pending/`. */
async function reword(project: Project, edits: BlockEdit[], ask: Ask): Promise<void> {
  for (const { file, text = "" } of edits.filter((edit) => edit.text)) {
    const old = wordsOfBlock(text);
    if (old.includes("\n") || !text.includes(old)) throw new UserError("Edit this one in the wiki's _pending/ folder.");
    const words = oneLine(await ask("> ", old)) || old;
    const reworded = text.replace(old, () => words);
    const redraft = (draft: Draft): Draft =>
      draft.file === file ? { ...draft, after: draft.after.replace(text, () => reworded) } : draft;
    transact(project, () => changesToRedraft(project, redraft));
  }
}
