// A wiki that is only in memory, and what must be true of it after any move.

import path from "node:path";
import { overlay } from "../../../src/base/file-tree.ts";
import { planMove } from "../../../src/commands/mv/command.ts";
import { readMove } from "../../../src/commands/mv/request.ts";
import { linkPages } from "../../../src/project/graph.ts";
import { readWikiPages, withChanges } from "../../../src/project/pages.ts";
import { articleOf } from "../../../src/wiki/article.ts";

export const ROOT = path.resolve("/nowhere/shop");

const EMPTY_TREE = {
  read: () => undefined,
  list: () => [],
  info: () => undefined,
  resolve: (file) => path.posix.normalize(file),
};

export function wikiOf(files) {
  const tree = overlay(EMPTY_TREE, new Map(Object.entries(files)));
  return { root: ROOT, knowledgeDir: path.join(ROOT, "knowledge"), dailyDir: path.join(ROOT, "daily"), files: tree };
}

/** The plan of `cwm mv`, the `wiki` after it, and a way to `read` that. */
export function moved(before, from, to, { merge = false, cwd = "" } = {}) {
  const move = readMove(before, { from, to, merge, cwd: path.join(before.root, cwd) });
  const plan = planMove(before, move);
  const wiki = withChanges(before, plan.changes);
  return { ...plan, move, wiki, read: (file) => wiki.files.read(file)?.toString() };
}

export const brokenLinks = (wiki) => linkPages(wiki, readWikiPages(wiki)).pages.flatMap(({ broken }) => broken);

/** Every block but the headings, without the targets of its links. */
export function sentencesOf(wiki) {
  const blocks = readWikiPages(wiki).pages.flatMap((page) => articleOf(page).blocks);
  return blocks.flatMap(({ kind, text }) =>
    kind === "heading" ? [] : text.replace(/\]\([^)]*\)|\[\[[^\]|]*|(?:src|href)="[^"]*/g, "").trim(),
  );
}
