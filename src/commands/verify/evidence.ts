// All that the model is told about one line. Code gathers it, since the model has no tools.

import { clip, takeFitting } from "../../base/text.ts";
import { isCodeFile, isTestFile } from "../../code/code.ts";
import { holdsWord } from "../../code/exists.ts";
import { placeOf, type Repository, readGit } from "../../code/repository.ts";
import type { StaleLine } from "../../code/stale.ts";
import { gitLines } from "../../git/run.ts";
import { streamGit } from "../../git/stream.ts";
import { redactAll } from "../../redact/redact.ts";
import { citationsIn } from "../../text/citations.ts";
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
  if (!commit) return "";
  const log = readGit(repository, ["rev-list", "-1", "--format=Commit %h of %as: %B", commit]);
  const [message = ""] = await redactAll([log.slice(log.indexOf("\n") + 1).trim()]);
  const name = citationsIn(span).at(-1)?.key ?? span;
  const diff = (await redactAll([findRemovingDiff(repository, commit, name).join("\n")])).join().split("\n");
  const place = diff.findIndex((text) => text.startsWith("-") && holdsWord(text, name));
  const hunk = place < 0 ? [] : diff.slice(Math.max(0, place - HUNK_LINES_AROUND), place + HUNK_LINES_AROUND + 1);
  return [clip(message, MAX_MESSAGE_CHARS), clip(hunk.join("\n"), MAX_HUNK_CHARS)].join("\n").trim();
}

/** The commit's diff of the first file of code that it took the name out of. */
function findRemovingDiff(repository: Repository, commit: string, name: string): string[] {
  const place = placeOf(repository);
  const listed = gitLines(place, ["grep", "-l", "-F", "-e", name, `${commit}^`]);
  const files = listed.map((line) => line.slice(line.indexOf(":") + 1));
  for (const file of files.filter((each) => isCodeFile(each) && !isTestFile(each) && mayBeShown(repository, each))) {
    const diff = [...streamGit(place, ["diff-tree", "-p", "--text", commit, "--", `:(literal)${file}`])];
    const body = diff.slice(
      diff.findIndex((text) => text.startsWith("@@")),
      MAX_DIFF_LINES,
    );
    if (body.some((text) => text.startsWith("-") && holdsWord(text, name))) return body;
  }
  return [];
}
