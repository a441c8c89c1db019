import { formatPatch, OMIT_HEADERS, structuredPatch } from "diff";
import type { Change } from "../base/changes.ts";
import { relativePath } from "../base/files.ts";
import { toLf } from "../base/text.ts";
import { type Line, styled } from "./output.ts";

export function diffOf(root: string, { file, before, after }: Change): { path: string; diff: string } {
  const path = relativePath(root, file);
  const hunks = formatPatch(structuredPatch(path, path, toLf(before ?? ""), toLf(after ?? "")), OMIT_HEADERS);
  const names = `--- ${before === null ? "/dev/null" : `a/${path}`}\n+++ ${after === null ? "/dev/null" : `b/${path}`}`;
  return { path, diff: `${names}\n${hunks}` };
}

export function colourDiff(diff: string): Line[] {
  const styles = { "+": "green", "-": "red", "@": "cyan" } as const;
  return diff.split("\n").map((line, index) => {
    const style = index < 2 ? "bold" : styles[line.charAt(0) as keyof typeof styles];
    return style ? [styled(style, line)] : line;
  });
}
