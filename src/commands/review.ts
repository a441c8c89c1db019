// Settling the drafts: a person accepts them, rejects them, or has merged them by hand.

import fs from "node:fs";
import path from "node:path";
import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { count } from "../base/text.ts";
import {
  changesToDiscard,
  type Draft,
  type Drafts,
  listPutAside,
  readDrafts,
  switchDrafts,
} from "../history/drafts.ts";
import type { EntryMark, Operation } from "../history/operations.ts";
import { dropOperation, listOperations } from "../history/operations.ts";
import type { Work } from "../history/perform.ts";
import { marksFor, perform, rebaseOnto } from "../history/perform.ts";
import { readRetractions } from "../project/articles.ts";
import { completeJournal, transact } from "../project/journal.ts";
import { readEntries } from "../project/logs.ts";
import { manifestPath } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { parseArticle } from "../wiki/article.ts";
import { retractFrom } from "../wiki/retraction.ts";
import { type Call, currentProject, type Result, whenIdle } from "./command.ts";
import { colourDiff, diffOf } from "./diffs.ts";

type Verdict = "accept" | "reject" | "done";

export async function run(call: Call<{ [verdict in Verdict]?: boolean }>): Promise<Result> {
  const project = currentProject(call);
  switchDrafts(project);
  for (const { branch } of listPutAside(project)) call.warn(`Drafts made on ${branch} wait for you on that branch.`);
  const verdict = (["accept", "reject", "done"] as const).find((name) => call.flags[name]);
  if (!verdict) return showDrafts(project);
  const settled = await whenIdle(call, project, async () => resolveDrafts(project, verdict));
  const verb = { accept: "accepted", reject: "rejected", done: "discarded" }[verdict];
  const marked = `${count(settled.entries, "entry", "entries")} marked.`;
  return { value: { verdict, ...settled }, lines: [...settled.drafts.map((file) => `${verb} ${file}`), marked] };
}

function showDrafts(project: Project): Result {
  completeJournal(project);
  const set = readDrafts(project);
  const drafts = (set?.drafts ?? []).map((draft) => diffOf(project.root, draft));
  const entries = set?.marks.size ?? 0;
  const summary = set
    ? `${count(drafts.length, "draft")} from ${count(entries, "entry", "entries")}, which you may edit in _pending/. Settle with cwm review --accept, --reject or --done.`
    : "No drafts await review.";
  return { value: { drafts, entries }, lines: [...drafts.flatMap(({ diff }) => colourDiff(diff)), summary] };
}

/** Returns the paths of the drafts, and how many entries were marked. */
function resolveDrafts(project: Project, verdict: Verdict): { drafts: string[]; entries: number } {
  const { set } = transact(project, () => {
    const set = readDrafts(project);
    if (!set) throw new UserError("No drafts await review. Make some with cwm compile --pending.");
    return { set, changes: [...changesFor(project, set, verdict), ...changesToDiscard(project, set)] };
  });
  pruneEmptyTree(path.dirname(manifestPath(project)));
  return { drafts: set.drafts.map(({ file }) => relativePath(project.root, file)), entries: set.marks.size };
}

function changesFor(project: Project, set: Drafts, verdict: Verdict): Change[] {
  const marks = marksFor(readEntries(project).entries, set.marks);
  const isSettled = (operation: Operation): boolean =>
    !operation.drafts && operation.marks.every(({ key }) => marks.some((mark) => mark.key === key));
  const held = listOperations(project, { kind: "compile", status: "held" }).filter(isSettled);
  const work = verdict === "accept" ? toAccept(project, set.drafts, marks) : toDiscard(marks, verdict);
  return [...perform(project, work), ...held.map((operation) => dropOperation(project, operation))];
}

function toDiscard(marks: EntryMark[], verdict: Verdict): Work {
  const reject = (mark: EntryMark): EntryMark => (mark.result === "used" ? { ...mark, result: "rejected" } : mark);
  return { kind: "tidy", marks: verdict === "reject" ? marks.map(reject) : marks };
}

function toAccept(project: Project, drafts: Draft[], marks: EntryMark[]): Work {
  if (marks.length > 0 && marks.every(({ date }) => date === "")) {
    throw new UserError(
      "The entries behind these drafts are not in this checkout. Switch back to their branch, or run cwm review --reject.",
    );
  }
  const waits = project.store.whyEditsWait(drafts);
  if (waits) throw new UserError(`Nothing is accepted while ${waits}. Run the command again after that.`);
  const retractions = readRetractions(
    project,
    drafts.map(({ after }) => ({ text: after })),
  );
  const proposed = drafts.map(({ file, draftFile, before, after }): Change => {
    const { fault } = parseArticle(after).curated;
    if (fault) throw new UserError(`${draftFile}:${fault.line}: ${fault.message}.`);
    return { file, before: retractFrom(before, retractions), after: retractFrom(after, retractions) };
  });
  const { changes, conflicts } = rebaseOnto(
    project,
    proposed.filter(({ after }) => after !== null),
  );
  if (!conflicts[0]) return { kind: "compile", changes, marks };
  throw new UserError(
    `${conflicts[0].file} has changed since its draft was made, and the two conflict. Nothing was accepted. ` +
      "Merge the drafts by hand and run cwm review --done, or run cwm review --reject.",
  );
}

function pruneEmptyTree(dir: string): void {
  for (const item of fs.readdirSync(dir, { withFileTypes: true })) {
    if (item.isDirectory()) pruneEmptyTree(path.join(dir, item.name));
  }
  if (fs.readdirSync(dir).length === 0) fs.rmdirSync(dir);
}
