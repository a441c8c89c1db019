// The commits whose messages are worth a model's time. Code picks them, so that the cost is known beforehand.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { groupBy, remembering } from "../../base/lists.ts";
import { toLf } from "../../base/text.ts";
import { readCode } from "../../code/work-tree.ts";
import { defaultBranch } from "../../git/branches.ts";
import { findCheckout } from "../../git/checkout.ts";
import { currentBranch } from "../../git/head.ts";
import { listAddedLines, readCloneLimits } from "../../git/history.ts";
import { listChangedFiles, listMessages } from "../../git/log.ts";
import { hasGit } from "../../git/run.ts";
import type { Project } from "../../project/project.ts";
import type { Importable } from "./candidates.ts";

/** `since` is in epoch milliseconds. `all` lifts the limit on how many commits are taken. */
export type CommitChoice = { since?: number; all?: boolean };
type Commit = { full: string; stamp: string; message: string; worth: number };

const MAX_COMMITS = 40;
/** How far back a run looks with neither `since` nor `all`. */
const NEWEST_COMMITS = 2000;
const MAX_FILES = 10;
/** A message with no body seldom gives a note, so such commits only make up a run that would have fewer than this. */
const MIN_COMMITS = 10;
/** The patch of a larger commit is not read. */
const MAX_FILES_COMPARED = 50;
/** What a commit is still worth once all the lines that it added have changed. */
const REWRITTEN_SHARE = 0.25;
const SHORT_ID = 10;

/**
 * The best commits, oldest first, and how many more would do. Those already imported count too: otherwise each run
 * would go on to worse ones.
 */
export function pickCommits(project: Project, choice: CommitChoice): { picked: Importable[]; passedOver: number } {
  const worthy = readCommits(project, choice).filter(({ worth }) => worth > 0);
  const limit = choice.all ? worthy.length : MAX_COMMITS;
  const best = worthy.toSorted((a, b) => b.worth - a.worth).slice(0, limit * 3);
  const ids = best.map(({ full }) => full);
  const filesOf = listChangedFiles(project, ids);
  const exists = (file: string): boolean => fs.existsSync(path.join(project.root, file));
  // A fix to files that have all gone has nothing left to explain.
  const living = best.filter(({ full, message }) => isRevert(message) || (filesOf.get(full)?.some(exists) ?? true));
  const isSmall = ({ full }: Commit): boolean => (filesOf.get(full)?.length ?? 0) <= MAX_FILES_COMPARED;
  const compared = living.filter((commit) => !isRevert(commit.message) && isSmall(commit));
  const standing = measureStanding(project, compared);
  const worthNow = ({ full, worth }: Commit): number => worth * Math.max(REWRITTEN_SHARE, standing.get(full) ?? 1);
  const ranked = living.toSorted((a, b) => Number(hasBody(b)) - Number(hasBody(a)) || worthNow(b) - worthNow(a));
  const wanted = choice.all ? limit : Math.max(MIN_COMMITS, living.filter(hasBody).length);
  const chosen = new Set(ranked.slice(0, Math.min(limit, wanted)));
  const picked = worthy.filter((commit) => chosen.has(commit)).reverse();
  return {
    picked: picked.map((commit) => toCandidate(commit, filesOf.get(commit.full)?.filter(exists) ?? [])),
    passedOver: worthy.length - picked.length - (best.length - living.length),
  };
}

const hasBody = ({ message }: Commit): boolean => message.includes("\n");

/** For each commit, the share of the lines that it added which their files still hold. */
function measureStanding(project: Project, commits: Commit[]): Map<string | undefined, number> {
  // In a partial clone git would fetch each old file.
  const ids = readCloneLimits(project).partial ? [] : commits.map(({ full }) => full);
  const linesOf = remembering((file) => new Set(readCode(path.join(project.root, file)).map((line) => line.trim())));
  const added = listAddedLines(project, ids).flatMap(({ commit, file, added }) =>
    added.map((line) => ({ commit, stands: linesOf(file).has(line.trim()) })),
  );
  const byCommit = [...groupBy(added, ({ commit }) => commit)];
  return new Map(byCommit.map(([commit, own]) => [commit, own.filter(({ stands }) => stands).length / own.length]));
}

/** Newest first. Only the default branch counts: work on another may yet be abandoned. */
function readCommits(project: Project, { since, all }: CommitChoice): Commit[] {
  const base = defaultBranch(project);
  const tip = !base || base.name === currentBranch(project) ? "HEAD" : base.commit;
  const checkout = findCheckout(project.root);
  if (!checkout) throw new UserError(`${project.root} is not in a git repository, so it has no history to import.`);
  if (!hasGit(project)) throw new UserError("Importing commits needs git. Install it.");
  const limit = since === undefined && !all ? NEWEST_COMMITS : undefined;
  const folder = checkout.top === project.root ? undefined : ".";
  const commits = listMessages(project, { tip, since, limit, folder });
  const byPeople = commits.filter(({ author }) => !author.endsWith("[bot]"));
  return byPeople.map(({ id, stamp, text }) => {
    const message = withoutBoilerplate(toLf(text));
    return { full: id, stamp, message, worth: worthOf(message) };
  });
}

function toCandidate({ full, stamp, message }: Commit, files: string[]): Importable {
  const name = full.slice(0, SHORT_ID);
  return {
    id: hash(`commit ${full}`, 8),
    date: stamp.slice(0, 10),
    time: stamp.slice(11, 16),
    meta: { session: "git", commit: name },
    role: "commit",
    name,
    text: message,
    files: files.slice(0, MAX_FILES),
  };
}

// How likely a commit message is to give a reason that the code does not show.

const REVERT = /^(?:revert|roll ?back|back out|undo|откат)/i;
const FIX =
  /\b(?:(?:hot|bug)?fix(?:e[sd])?|work ?around|avoid|prevent|regression|race|deadlock|leak|crash|don't|do not|stop|never)\b|исправ|почин|фикс|обход/i;
const ROUTINE =
  /^(?:\w+ ?\()?(?:docs?|examples?|tests?|style|release|bump|merge|wip)(?:\b|_)|\b(?:typos?|spelling|lint|changelog|readme|jsdoc|review (?:comments|feedback))\b/i;
const FEATURE = /^(?:feat|add|chore|refactor|ci|build)\b/i;
const CAUSE =
  /\b(?:because|otherwise|due to|root cause|turn(?:s|ed) out|so that|caus(?:e[sd]|ing)|broke|breaks|silently|since|instead of|on purpose|deliberately|intentionally|rather than|trade-?off|decided|chose|to avoid|cannot|can't)\b|потому|иначе|из-за|так как|оказалось|чтобы|причин/gi;
/** Trailers, ticket references, check lists and git's own words. */
const BOILERPLATE =
  /^(?:\w+(?:-\w+)+: .*|(?:fix(?:es)?|close[sd]?|resolves?|refs?|see):? +\S*(?:#|https?:)\S+|\s*[-*] \[.\].*|This reverts commit \w+\.?|\(cherry picked from.*|.*Generated with .*)$/gim;
const MIN_BODY_CHARS = 30;
const FULL_BODY_CHARS = 400;
const MAX_CAUSES = 3;

/** A message without the lines that say nothing of the change. */
export function withoutBoilerplate(message: string): string {
  const [subject = "", ...body] = message.trim().split("\n");
  const kept = body.join("\n").replace(BOILERPLATE, "");
  return `${subject}\n\n${kept.replace(/\n\s*\n/g, "\n\n").trim()}`.trim();
}

const isRevert = (message: string): boolean => REVERT.test(message);

/** 0 for a message that is neither a revert nor says why it mends or chooses something. */
export function worthOf(message: string): number {
  const [subject = "", ...body] = message.split("\n");
  // A list tells what was done, and seldom why.
  const prose = body.filter((line) => !/^\s*(?:[-*#]|\s\S)/.test(line)).join("").length;
  const causes = new Set(message.toLowerCase().match(CAUSE)).size;
  const explains = causes > 0 || prose >= MIN_BODY_CHARS;
  const depth = Math.min(causes, MAX_CAUSES) + Math.min(prose / FULL_BODY_CHARS, 1);
  if (isRevert(subject)) return explains ? 4 + depth : 1;
  if (!explains || ROUTINE.test(subject)) return 0;
  if (FIX.test(subject)) return 1 + depth;
  // A feature's message tells what it does. It takes more than one such word to show that it weighs a choice.
  return causes > (FEATURE.test(subject) ? 1 : 0) ? depth : 0;
}
