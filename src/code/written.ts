// When a line with no source was written. `git blame` would date it anew after each move, reformat or small edit.

import path from "node:path";
import { listCommits, searchChanges } from "../git/history.ts";
import { wordsOf } from "../text/words.ts";
import type { Repository } from "./repository.ts";
import { readCode } from "./work-tree.ts";

/** A line of the wiki, and the part of it that cites the code. */
export type Citing = { text: string; span: string };

/** All of the repository's, as a document may have moved into the wiki. */
const MARKDOWN = ["*.[mM][dD]"];
/** A line that keeps this share of its words is the same line, edited. */
const SAME_LINE_SHARE = 0.5;

/** Gives the commits that wrote a line or an earlier wording of it, newest first. None while it is not committed. */
export function findWriters(repository: Repository, lines: Citing[]): (line: Citing) => string[] {
  if (lines.length === 0) return () => [];
  const spans = [...new Set(lines.map(({ span }) => span))];
  const commits = listCommits(repository, repository.head, MARKDOWN);
  const added = searchChanges(repository, commits, spans, MARKDOWN).flatMap(({ commit, added }) =>
    commit ? added.map((text) => ({ commit, text })) : [],
  );
  const listed = readCode(path.join(repository.root, ".git-blame-ignore-revs"));
  const ignored = new Set(listed.map((line) => line.replace(/#.*/, "").trim().toLowerCase()));
  return ({ text, span }) => {
    const words = wordsOf(text);
    const isAlike = (earlier: { text: string }): boolean => {
      const old = new Set(wordsOf(earlier.text));
      return words.filter((word) => old.has(word)).length >= words.length * SAME_LINE_SHARE;
    };
    const citing = added.filter((each) => each.text.includes(span));
    const alike = citing.filter(isAlike);
    // What a commit that is to be ignored reworded is still the same line.
    const wordings = ignored.has(alike.at(-1)?.commit ?? "-") ? citing : alike;
    return [...new Set(wordings.map(({ commit }) => commit))];
  };
}
