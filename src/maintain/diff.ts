import { formatPatch, OMIT_HEADERS, structuredPatch } from "diff";
import { relativePath } from "../base/files.ts";
import { toLf } from "../base/text.ts";
import type { Draft } from "../learn/compile/drafts.ts";
import type { Change } from "../project/state/journal.ts";

export function diffOf(root: string, { file, before, after }: Change): { path: string; diff: string } {
  const path = relativePath(root, file);
  const hunks = formatPatch(structuredPatch(path, path, toLf(before ?? ""), toLf(after ?? "")), OMIT_HEADERS);
  const names = `--- ${before === null ? "/dev/null" : `a/${path}`}\n+++ ${after === null ? "/dev/null" : `b/${path}`}`;
  return { path, diff: `${names}\n${hunks}` };
}

export function diffOfDraft(root: string, { articleFile, base, text }: Draft): { path: string; diff: string } {
  return diffOf(root, { file: articleFile, before: base, after: text });
}
