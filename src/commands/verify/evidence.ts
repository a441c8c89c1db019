// All that the model is told about one line. Code gathers it, since the model has no tools.

import { clip, takeFitting } from "../../base/text.ts";
import { findTraces } from "../../code/losses.ts";
import type { Repository } from "../../code/repository.ts";
import type { StaleLine } from "../../code/stale.ts";
import { holdsWord, isTestFile } from "../../code/work-tree.ts";
import { describeCommits, readCommitDiff } from "../../git/history.ts";
import { redactAll } from "../../redact/redact.ts";
import { citationsIn, idOf } from "../../text/citations.ts";
import type { WikiLine } from "./lines.ts";
import { findPassages } from "./passages.ts";
import { filesNamed, mayBeShown, type Survey, stringsOf } from "./survey.ts";

const MAX_EVIDENCE_CHARS = 3500;
const MAX_FACTS_CHARS = 800;
const MAX_COMMITS = 2;
const MAX_MESSAGE_CHARS = 300;
const MAX_HUNK_CHARS = 700;
const MAX_DIFF_LINES = 20_000;
const HUNK_LINES_AROUND = 5;

/** Redacted. First what a search of the repository shows, then the commits that removed a name, then passages. */
export async function gatherEvidence(repository: Repository, survey: Survey, line: WikiLine): Promise<string> {
  const stale = line.stale.map(({ reason }) => `${reason}.`);
  const absent = line.names.filter((name) => isAbsent(survey, name));
  const facts = [...stale, ...absent.map((name) => `No tracked file has the text \`${name}\`.`)];
  const removals = [...new Map(line.stale.map((each) => [each.commit, each])).values()].slice(0, MAX_COMMITS);
  const commits = await Promise.all(removals.map((removal) => showRemoval(repository, removal)));
  const passages = (await findPassages(survey, line)).map(
    ({ file, start, text }) => `File ${file}:${start + 1}\n${text}`,
  );
  const parts = [takeFitting(facts, MAX_FACTS_CHARS).join("\n"), ...commits, ...passages].filter(Boolean);
  const fitting = takeFitting(
    parts.map((part) => `${clip(part, MAX_EVIDENCE_CHARS / 2)}\n`),
    MAX_EVIDENCE_CHARS,
  );
  return (await redactAll([fitting.join("\n").trim()])).join();
}

function isAbsent(survey: Survey, name: string): boolean {
  const [citation] = citationsIn(name);
  const isFolder = citation?.kind === "path" && survey.files.some((file) => `/${file}`.includes(`/${citation.key}/`));
  const isHeld = stringsOf([name]).some((text) => survey.holders.get(text)?.length);
  return !isHeld && !isFolder && filesNamed(survey, name).length === 0;
}

async function showRemoval(repository: Repository, { commit, span }: StaleLine): Promise<string> {
  const about = commit && describeCommits(repository, [commit]).get(commit);
  if (!about) return "";
  const name = citationsIn(span).at(-1)?.key ?? span;
  const isShown = (file: string): boolean => !isTestFile(file) && mayBeShown(repository, file);
  const ids = citationsIn(span).slice(-1).map(idOf);
  const lost = findTraces(repository, [commit], ids, "removed").find(
    (trace) => trace.commit && !trace.whole && isShown(trace.place),
  );
  const [message = "", patch = ""] = await redactAll([
    `Commit ${about.short} of ${about.date}: ${about.subject}\n\n${about.body}`.trim(),
    lost ? readCommitDiff(repository, commit, lost.place).slice(0, MAX_DIFF_LINES).join("\n") : "",
  ]);
  const diff = patch.split("\n");
  const place = diff.findIndex((text) => text.startsWith("-") && holdsWord(text, name));
  const hunk = place < 0 ? [] : diff.slice(Math.max(0, place - HUNK_LINES_AROUND), place + HUNK_LINES_AROUND + 1);
  return [clip(message, MAX_MESSAGE_CHARS), clip(hunk.join("\n"), MAX_HUNK_CHARS)].join("\n").trim();
}
