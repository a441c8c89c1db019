import { findProgram } from "../base/programs.ts";
import type { Project } from "./project.ts";

/** The client's program, or the reason why there is no model. */
export function findModel(project: Project): { program: string } | { absent: string } {
  if (project.config.model === "none") return { absent: "CWM_MODEL is none. Unset it to use a model." };
  const program = findProgram(project.claudeBin, project.env);
  if (program) return { program };
  return { absent: `"${project.claudeBin}" was not found. Install Claude Code, or set CWM_CLAUDE_BIN to its path.` };
}
