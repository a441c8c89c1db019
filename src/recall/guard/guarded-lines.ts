// The guards in force, and those of them that name a tool call.

import type { Attempt } from "../../agents/attempt.ts";
import type { Project } from "../../project/project.ts";
import type { Guard } from "../../wiki/guards.ts";
import { findLabels } from "../../wiki/sources.ts";
import { findQuickly, type Line, type Lookups } from "../lookup/lookup.ts";
import { agentPath, isStaleReason } from "../shown.ts";
import { type Deed, isGuarded, readAttempt } from "./match.ts";

/** One guard, with its line. */
export type GuardedLine = Line & { guard: Guard };
/** `line` counts from 1. */
export type ShownGuard = { path: string; line: number; text: string; guard: Guard["strength"] };

const hasDoubt = ({ passage }: Line): boolean => {
  const labels = findLabels(passage.labels);
  return "doubted" in labels || "corrected" in labels;
};
/** A pull alone lifts no guard, and neither does code that breaks the rule. */
function isStale({ lookup, path, passage }: Line): boolean {
  const reason = lookup.staleReason(path, passage.words);
  return reason !== undefined && isStaleReason(reason);
}

export const isInForce = (line: Line): boolean => !hasDoubt(line) && !isStale(line);

/** In force or not. The lookup holds no line that is retracted or a draft. */
export function listGuards(lookups: Lookups): GuardedLine[] {
  const lines = lookups.flatMap((lookup) => lookup.filed("guard"));
  return lines.flatMap((line) => line.passage.guards.map((guard) => ({ ...line, guard })));
}

/**
 * The guards in force that name the call, each `Never:` first. `concerns` may pick further ones. A wiki with no guard
 * costs no reading of the call.
 */
export function findGuards(
  project: Project,
  attempt: Attempt,
  concerns: (line: GuardedLine, deed: Deed) => boolean = () => false,
  deadline?: number,
): (GuardedLine & { isNamed: boolean })[] {
  if (!project.config.guards) return [];
  let deed: Deed | undefined;
  const judge = (line: GuardedLine) => {
    deed ??= readAttempt(attempt, project.env);
    const isNamed = isGuarded(line.guard, deed, line.lookup.project.root);
    return isNamed || concerns(line, deed) ? { ...line, isNamed } : [];
  };
  const found = findQuickly(project, (lookups) => listGuards(lookups).flatMap(judge), deadline).filter(isInForce);
  return found.sort((a, b) => b.guard.strength.localeCompare(a.guard.strength));
}

/** Each line once, with the first of its guards. */
export function showGuards({ root }: Project, found: GuardedLine[]): ShownGuard[] {
  const shown = found.map(({ lookup, path, passage, guard }) => ({
    path: agentPath(root, lookup.project, path),
    line: passage.line,
    text: `${passage.words} ${passage.labels}`.trim(),
    guard: guard.strength,
  }));
  return shown.filter(({ text }, index) => shown.findIndex((other) => other.text === text) === index);
}
