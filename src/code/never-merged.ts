// Names and paths that the default branch never had: work that was abandoned, or is not merged yet.
// Most names that a repository never held are a library's, so a claim counts only with a sign that it means our own.

import path from "node:path";
import { withParents } from "../base/file-tree.ts";
import { defaultBranch } from "../git/branches.ts";
import { listCommits, listUnmergedCommits } from "../git/history.ts";
import { isIgnored } from "../git/ignored.ts";
import { citationsIn, idOf, possibleCitations } from "../text/citations.ts";
import type { Claim } from "./claims.ts";
import { findTraces, type LossFinder } from "./losses.ts";
import { isUnreal } from "./past.ts";
import { listWorkTree, type Repository } from "./repository.ts";
import { declaredIn, findAbsent, findOwn, idsOfPath, wordOf } from "./work-tree.ts";

const MAX_UNMERGED_COMMITS = 300;
/** With no library's name before it, and not in capitals, as the variables of other programs are. */
const OWN_NAME = /^(?=.*[a-z])[\w$]+(?:\(|$)/;
const PLACEHOLDER = /(?<![a-z])(?:foo|bar|baz|my|your|some|example|xxx|yyyy)(?![a-z])|\[|\.\.\./;

/** Each such claim, with the name of the default branch. A shallow clone cannot tell what never was. */
export function findNeverMerged(repository: Repository, findLosses: LossFinder, all: Claim[]): Map<Claim, string> {
  const { project, head, shallow } = repository;
  const possible = all.filter(mustHaveBeen);
  const branch = possible.length > 0 && !shallow ? defaultBranch(project) : undefined;
  if (!branch) return new Map();
  const words = possible.map(({ id }) => wordOf(id));
  const absent = findAbsent(project, words);
  const unknown = possible.filter(({ id }) => absent.has(wordOf(id)));
  const addedIn = (commits: string[], claims: Claim[], read = findOwn): Set<string> => {
    const ids = commits.length > 0 ? claims.map(({ id }) => id) : [];
    return new Set(findTraces(repository, commits, ids, "added", read).map(({ id }) => id));
  };

  const unmerged = listUnmergedCommits(repository, [head, branch.commit], MAX_UNMERGED_COMMITS);
  const elsewhere = addedIn(unmerged, unknown, (_, lines, wanted) =>
    declaredIn(lines.map((line) => line.trim())).filter((name) => wanted.has(name)),
  );
  const seemsOurs = judgeOwnership(repository);
  const ours = unknown.filter((claim) => elsewhere.has(claim.id) || seemsOurs(claim));
  if (ours.length === 0) return new Map();
  const ahead = addedIn(listCommits(repository, `${head}..${branch.commit}`), ours);
  // What HEAD lacks and once had, it has lost.
  const lossesOf = findLosses(ours);
  const never = ours.filter((claim) => !ahead.has(claim.id) && lossesOf(claim).length === 0);
  return new Map(never.map((claim) => [claim, branch.name]));
}

/** A part of a command is too often another program's. */
function mustHaveBeen({ pending, around, span, id }: Claim): boolean {
  return !pending && !isUnreal(around) && !PLACEHOLDER.test(id) && citationsIn(span).map(idOf).includes(id);
}

/** People write of examples and of other projects' code. A compiled line tells what a session saw in this one. */
function judgeOwnership(repository: Repository): (claim: Claim) => boolean {
  const { project, prefix } = repository;
  const listed = listWorkTree(repository);
  const files = new Set(listed.flatMap((file) => idsOfPath(prefix, file)));
  const parents = withParents(listed.map((file) => path.posix.dirname(file)));
  const folders = new Set([...parents].flatMap((folder) => idsOfPath(prefix, folder)));
  // A file below one of our folders, which git would not ignore.
  const isOurPath = ({ id, span }: Claim): boolean => {
    const isInFolder = /^(?:\.\/)?\w/.test(span) && folders.has(`/${id.split("/")[1]}`);
    return isInFolder && path.extname(id) !== "" && !isIgnored(path.join(project.root, id), project.env);
  };
  // A name beside one of our files, or one that opens its sentence, or a call that is not said to be someone else's.
  const isOurName = ({ span, around: { before, after } }: Claim): boolean => {
    if (possibleCitations(`${before} ${after}`).some((citation) => files.has(idOf(citation)))) return true;
    return OWN_NAME.test(span) && (/^(?:the )?$/i.test(before) || (span.includes("(") && !/'s $/.test(before)));
  };
  return (claim) => claim.day !== undefined && (claim.id.startsWith("/") ? isOurPath(claim) : isOurName(claim));
}
