// The failures that came back in several sessions, with what made each go away. It calls no model, and stores nothing.

import fs from "node:fs";
import path from "node:path";
import { readToolCalls, readWhole, recognise } from "../agents/table.ts";
import type { ToolCall } from "../agents/tool-calls.ts";
import { tally } from "../base/lists.ts";
import { clip, count, oneLine } from "../base/text.ts";
import { localDate, MINUTE_MS } from "../base/time.ts";
import { cleanTexts, spansHeard } from "../learn/capture/excerpts.ts";
import { listTranscripts, type PastSession } from "../learn/capture/past-sessions.ts";
import { findPrivate, listPrivate, makesPrivate } from "../learn/capture/privacy.ts";
import { sizeOf } from "../learn/capture/session-records.ts";
import { dateByHand } from "../learn/compile/line-dates.ts";
import {
  callsOf,
  countFailures,
  type Episode,
  findFailures,
  isRepeat,
  type Repeat,
} from "../learn/failures/episodes.ts";
import { type KnownLine, readKnownLines, symptomShown } from "../learn/failures/known.ts";
import { marksOfOwnCalls, readForgotten } from "../learn/failures/ledger.ts";
import { markOfCall } from "../learn/failures/runs.ts";
import { readDays } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { readPushedSymptoms, STUBBORN_SESSIONS } from "../recall/push/given.ts";
import { showsSymptom } from "../text/symptoms.ts";
import { displayPath } from "../wiki/layout.ts";
import { type Call, currentProject, type Result } from "./command.ts";
import { type Line, styled } from "./output.ts";

type Row = {
  symptom: string;
  sessions: number;
  calls: number;
  command: string;
  fix: string | null;
  line: { path: string; line: number } | null;
  /** The day on which the line was learnt, and the sessions that met the failure after that. */
  since: string | null;
  sessionsSince: number | null;
  /** The sessions into which the line was pushed for it. */
  pushes: number;
};
type InWiki = { known: KnownLine[]; pushesOf: (symptom: string) => number };
/** `spans` are the private ones of its session. */
type Met = Episode & { session: PastSession; spans?: string[] };

const MAX_TEXT_CHARS = 200;
const SHOWN_ROWS = 20;
/** About two seconds of reading. */
const QUICK_BYTES = 80_000_000;

export async function run(call: Call<{ since?: number }>): Promise<Result> {
  const project = currentProject(call);
  const { since = 0 } = call.flags;
  const paths = call.args.map((given) => path.resolve(call.cwd, given));
  const listed = listTranscripts(project, paths).filter(({ lastAt }) => lastAt >= since);
  const unread = listed.filter(({ agent }) => !agent);
  for (const { transcript } of unread) call.warn(`${transcript} is skipped: cwm cannot read it as a transcript.`);
  const sessions = listed.filter(({ agent }) => agent);
  const found = findRepeats(project, sessions, since, call);
  const symptoms = found.slice(0, SHOWN_ROWS).map(([{ symptom }]) => symptom);
  const known = readKnownLines(project, symptoms).sort((a, b) => firstDate(a).localeCompare(firstDate(b)));
  const wiki = { known, pushesOf: readPushedSymptoms(project) };
  const repeats = await Promise.all(found.map((repeat) => toRow(project, repeat, wiki)));
  const more = repeats.length - SHOWN_ROWS;
  const rest = more > 0 && `… and ${more} more, which --json shows.`;
  const lines = [...repeats.slice(0, SHOWN_ROWS).flatMap(showRow), rest, conclude(repeats, sessions.length)];
  return { value: { repeats }, lines };
}

/** For `init`, which has little time: how many failures came back in the latest of these sessions. */
export function countLatestRepeats(project: Project, sessions: PastSession[]): number {
  let bytes = 0;
  const latest = sessions.toReversed().filter(({ agent, transcript }) => {
    const fits = agent && bytes + sizeOf(transcript) <= QUICK_BYTES;
    if (fits) bytes += sizeOf(transcript);
    return fits;
  });
  return latest.length > 1 ? findRepeats(project, latest.reverse()).length : 0;
}

/** `sessions` are oldest first. Calls before `since`, in epoch milliseconds, are left out. */
function findRepeats(project: Project, sessions: PastSession[], since = 0, call?: Call): Repeat<Met>[] {
  // A fork of a private session has a copy of its calls.
  const closed = listPrivate(project).filter(({ root }) => root === project.root || root === project.mainRoot);
  const hidden = new Set(closed.flatMap((session) => [...marksOfOwnCalls(session)]));
  function* callsOfSession({ transcript }: PastSession): Generator<ToolCall> {
    for (const call of readToolCalls(transcript)) if (!(call.at < since) && !hidden.has(markOfCall(call))) yield call;
  }
  const isForgotten = readForgotten(project);
  let read = sessions.map((session, index) => {
    call?.progress(`Reading session ${index + 1} of ${sessions.length}`);
    const { episodes, harmless } = findFailures(callsOfSession(session));
    const counted = episodes.filter(({ key }) => !isForgotten(key));
    return { session, harmless, episodes: counted.map((episode) => ({ ...episode, session })) };
  });
  // Asking reads a transcript again, so it is asked only of the sessions that are in a repeat.
  const checked = new Map<PastSession, string[] | undefined>();
  for (;;) {
    const repeats = countFailures<Met>(read).filter(isRepeat);
    const unchecked = new Set(repeats.flat().flatMap(({ session }) => (checked.has(session) ? [] : session)));
    for (const session of unchecked) checked.set(session, spansUnlessPrivate(project, session));
    for (const met of repeats.flat()) met.spans = checked.get(met.session);
    const offRecord = [...unchecked].filter((session) => !checked.get(session));
    if (offRecord.length === 0) return repeats;
    read = read.filter(({ session }) => !offRecord.includes(session));
  }
}

function spansUnlessPrivate(project: Project, { id, transcript }: PastSession): string[] | undefined {
  const head = findPrivate(project, id) ? undefined : recognise(transcript);
  const messages = head ? readWhole(transcript) : [];
  return head && !makesPrivate(project, head, messages, [id]) ? spansHeard(head, messages, project.env) : undefined;
}

const firstDate = ({ sources }: KnownLine): string => sources.map(({ date }) => date).sort()[0] ?? "";

/** Of equals, the last. */
function commonest(texts: string[]): string | undefined {
  return [...tally(texts.toReversed())].sort((a, b) => b[1] - a[1])[0]?.[0];
}

async function toRow(project: Project, repeat: Repeat<Met>, { known, pushesOf }: InWiki): Promise<Row> {
  const usualFix = commonest(repeat.flatMap(({ steps }) => steps.slice(-1)));
  const usualSymptom = commonest(repeat.map(({ symptom }) => symptom)) ?? "";
  const commands = repeat.filter(({ steps }) => steps.at(-1) === usualFix).map(({ command }) => command);
  const usualCommand = commonest(commands.sort((a, b) => b.length - a.length)) ?? "";
  const spans = repeat.flatMap((met) => met.spans ?? []);
  const texts = await cleanTexts([usualSymptom, usualCommand, usualFix ?? ""], spans);
  const [symptom = "", command = "", fix] = texts.map((text) => clip(oneLine(text), MAX_TEXT_CHARS));
  const output = repeat.map(({ line }) => line).join("\n");
  const line =
    known.find((each) => symptomShown(each, output)) ?? known.find(({ text }) => showsSymptom(text, symptom));
  return {
    symptom,
    sessions: repeat.length,
    calls: callsOf(repeat),
    command,
    fix: fix || null,
    line: line ? { path: displayPath(project, line.file), line: line.line } : null,
    ...(line ? countSince(project, line, repeat) : { since: null, sessionsSince: null }),
    pushes: line ? pushesOf(symptomShown(line, output) ?? "") : 0,
  };
}

/** A line that no entry dates, and that git does not, counts from its file's last change. */
function countSince(project: Project, { sources, block, file }: KnownLine, repeat: Repeat<Met>) {
  const [first] = sources.toSorted((a, b) => a.date.localeCompare(b.date));
  // In team mode an article may be on no disk.
  const changedAt = fs.statSync(file, { throwIfNoEntry: false })?.mtime ?? new Date();
  const since = first?.date || (block && dateByHand(project, file, block)) || localDate(changedAt);
  const entry = first && readDays(project, [{ date: since }]).find(({ id }) => id === first.id);
  const learntAt = Date.parse(`${since}T${/^\d\d:\d\d/.exec(entry?.title ?? "")?.[0] ?? "23:59"}`) + MINUTE_MS;
  const source = repeat.findIndex(({ session }) => session.id === entry?.meta?.session);
  const later = repeat.filter(({ at }, index) => (source < 0 ? at >= learntAt : index > source));
  return { since, sessionsSince: later.length };
}

function showRow({ symptom, sessions, calls, command, fix, line, since, sessionsSince, pushes }: Row): Line[] {
  const place =
    line && `in the wiki since ${since} (${line.path}:${line.line}); ${count(sessionsSince ?? 0, "session")} since`;
  const mended = fix ? ["      mended by  ", styled("green", fix)] : ["      no fix was seen"];
  const stubborn = `    it keeps coming back, although the line was pushed in ${pushes} sessions: mend the cause, or the line`;
  return [
    [`${count(sessions, "session")}, ${count(calls, "call")}   `, styled("bold", symptom)],
    ["    after  ", styled("cyan", command), ...mended],
    [styled("dim", `    ${place ?? "not in the wiki"}`)],
    pushes >= STUBBORN_SESSIONS && [styled("yellow", stubborn)],
    "",
  ];
}

function conclude(rows: Row[], sessions: number): string {
  if (sessions === 0) return "There are no past sessions to read. To read some from elsewhere, give their transcripts.";
  if (rows.length === 0) return `No failure came back in ${count(sessions, "session")}.`;
  const how = rows.some(({ line }) => !line) ? " cwm import learns from those that it has not read yet." : "";
  return `${count(rows.length, "failure")} came back in ${count(sessions, "session")}.${how}`;
}
