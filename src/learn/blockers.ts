import { describeProblem } from "../base/errors.ts";
import type { Project } from "../project/project.ts";
import { findProblems, stopsCalls } from "./problems.ts";

export type Blockers = { messages: string[]; modelBlocked: boolean };

export function findBlockers(project: Project, now: number): Blockers {
  const problems = findProblems(project, now);
  return { messages: problems.map(describeProblem), modelBlocked: stopsCalls(problems) };
}
