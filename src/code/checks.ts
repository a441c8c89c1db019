// The answers to what the worker and compile ask about the code.

import type { CodeChecks } from "../learn/code-checks.ts";
import { findAbsent } from "./exists.ts";
import { refreshStaleMarks } from "./refresh.ts";
import { findStale } from "./stale.ts";

export const CODE_CHECKS: CodeChecks = {
  findStale: (project, pages) => findStale(project, pages).stale,
  findAbsent: (project, names) => findAbsent(project, names) ?? new Set(names),
  refreshMarks: refreshStaleMarks,
};
