// Settling the drafts: a person accepts them, rejects them, or has merged them by hand.

import fs from "node:fs";
import path from "node:path";
import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { count } from "../base/text.ts";
import { listShelved, switchDrafts } from "../history/draft-shelf.ts";
import { changesToDiscard, type Draft, type Drafts, readDrafts } from "../history/drafts.ts";
import { merge } from "../history/merge.ts";
import { manifestPath } from "../learn/compile/backlog.ts";
import { changesToMark, changesToPublish } from "../learn/compile/publish.ts";
import { readRetractions } from "../project/articles.ts";
import { completeJournal, transact } from "../project/journal.ts";
import { readEntries } from "../project/logs.ts";
import { editFile } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { parseArticle } from "../wiki/article.ts";
import { curatedTexts } from "../wiki/article-edit.ts";
import type { Mark } from "../wiki/log-comments.ts";
import { retractFrom } from "../wiki/retraction.ts";
import { type Call, currentProject, type Result, whenIdle } from "./command.ts";
import { colourDiff, diffOf } from "./diffs.ts";

type Verdict = "accept" | "reject" | "done";

export async function run(call: Call<{ [verdict in Verdict]?: boolean }>): Promise<Result> {
  const project = currentProject(call);
  switchDrafts(project);
  for (const { branch } of listShelved(project)) call.warn(`Drafts made on ${branch} wait for you on that branch.`);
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

function changesFor(project: Project, { drafts, marks }: Drafts, verdict: Verdict): Change[] {
  const { entries } = readEntries(project);
  if (verdict === "done") return changesToMark(project, entries, marks);
  if (verdict === "reject") {
    const reject = (mark: Mark): Mark => (mark.result === "used" ? { ...mark, result: "rejected" } : mark);
    return changesToMark(project, entries, new Map([...marks].map(([key, mark]) => [key, reject(mark)])));
  }
  if (marks.size > 0 && !entries.some((entry) => [...marks.keys()].some((key) => key.startsWith(entry.id)))) {
    throw new UserError(
      "The entries behind these drafts are not in this checkout. Switch back to their branch, or run cwm review --reject.",
    );
  }
  const retractions = readRetractions(
    project,
    drafts.map(({ after }) => ({ text: after })),
  );
  const changes = drafts.flatMap((draft) => {
    const after = retractFrom(draft.after, retractions);
    return after === null ? [] : accept(project, { ...draft, before: retractFrom(draft.before, retractions), after });
  });
  return changesToPublish(project, { changes, entries, marks }, Date.now());
}

function accept(project: Project, draft: Draft): Change {
  const { fault } = parseArticle(draft.after).curated;
  if (fault) throw new UserError(`${draft.draftFile}:${fault.line}: ${fault.message}.`);
  return editFile(project, draft.file, (current) => {
    const after = mergeDraft(draft, current);
    // A person may edit a curated block in the draft, but not one that was curated after the draft was made.
    const curatedIn = (exact?: string | null): string[] => curatedTexts(parseArticle(exact ?? ""));
    const kept = new Set([draft.before, after].flatMap(curatedIn));
    if (after !== undefined && curatedIn(current).every((block) => kept.has(block))) return after;
    throw new UserError(
      `${draft.file} has changed since its draft was made, and the two conflict. Nothing was accepted. ` +
        "Merge the drafts by hand and run cwm review --done, or run cwm review --reject.",
    );
  });
}

function mergeDraft({ before, after }: Draft, current: string | null): string | undefined {
  if (current === before || current === after) return after;
  return before !== null && current !== null ? merge(before, current, after) : undefined;
}

function pruneEmptyTree(dir: string): void {
  for (const item of fs.readdirSync(dir, { withFileTypes: true })) {
    if (item.isDirectory()) pruneEmptyTree(path.join(dir, item.name));
  }
  if (fs.readdirSync(dir).length === 0) fs.rmdirSync(dir);
}
