// `cwm review`: shows the drafts, settles those that are named, or on a terminal walks through them.

import { clip, count } from "../../base/text.ts";
import { listPutAside, readDrafts, switchDrafts } from "../../history/drafts.ts";
import { blockEdits } from "../../history/rebase.ts";
import { completeJournal } from "../../project/journal.ts";
import { readOpenDays } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { uncompiled } from "../../wiki/log.ts";
import { colourDiff, diffOf } from "../changes.ts";
import { type Call, currentProject, type Result, UsageError, whenIdle } from "../command.ts";
import { type Line, styled } from "../output.ts";
import { describeGuards, readDraftedNotes } from "./notes.ts";
import { settleDrafts, type Verdict } from "./settle.ts";
import { walkThrough } from "./walk.ts";

type Flags = { [verdict in Verdict]?: boolean } & { json?: boolean };

const MAX_NOTE_CHARS = 100;

export async function run(call: Call<Flags>): Promise<Result> {
  const verdict = (["accept", "reject", "done"] as const).find((name) => call.flags[name]);
  if (call.args.length > 0 && verdict !== "accept" && verdict !== "reject") {
    throw new UsageError("Say what to do with those notes, as in: cwm review --accept a1b2c3d4#2");
  }
  const project = currentProject(call);
  switchDrafts(project);
  for (const { branch } of listPutAside(project)) call.warn(`Drafts made on ${branch} wait for you on that branch.`);
  completeJournal(project);
  if (!verdict) {
    const terminal = call.flags.json ? undefined : call.terminal?.();
    const walked = terminal && (await walkThrough(call, project, terminal));
    return walked ? { value: {}, lines: [walked] } : showDrafts(project);
  }
  const settled = await whenIdle(call, project, async () => settleDrafts(project, verdict, call.args));
  const verb = { accept: "accepted", reject: "rejected", done: "discarded" }[verdict];
  const outcome =
    call.args.length > 0
      ? [...settled.notes.map((name) => `${verb} ${name}`), `${count(settled.waiting.length, "note")} left to review.`]
      : [...settled.drafts.map((file) => `${verb} ${file}`), `${count(settled.entries, "entry", "entries")} marked.`];
  return { value: { verdict, ...settled }, lines: outcome };
}

function showDrafts(project: Project): Result {
  const set = readDrafts(project);
  const uncompiledNotes = uncompiled(readOpenDays(project).entries).flatMap(({ notes }) => notes);
  const guards = describeGuards(blockEdits(set?.drafts ?? []), uncompiledNotes);
  const marked = guards.map((text): Line => [styled("yellow", `! ${text}`)]);
  if (!set) {
    const cure = guards.length > 0 ? " To make drafts of these guards, run cwm compile." : "";
    const value = { drafts: [], entries: 0, notes: [], guards };
    return { value, lines: [...marked, `No drafts await review.${cure}`] };
  }
  const drafts = set.drafts.map((draft) => diffOf(project.root, draft));
  const notes = readDraftedNotes(project, set).waiting.map(({ name, text }) => ({ id: name, text }));
  const entries = set.marks.size;
  return {
    value: { drafts, entries, notes, guards },
    lines: [
      ...drafts.flatMap(({ diff }) => colourDiff(diff)),
      ...notes.map(({ id, text }) => `${id}  ${clip(text, MAX_NOTE_CHARS)}`),
      ...marked,
      `${count(drafts.length, "draft")} from ${count(entries, "entry", "entries")}, which you may edit in _pending/. ` +
        "Settle with cwm review --accept, --reject or --done. To settle single notes, name them as ID#N.",
    ],
  };
}
