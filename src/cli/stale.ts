import type { FindStale } from "../compile/request.ts";
import type { Project } from "../project/project.ts";

/** The main loop does not import the staleness check; it is handed in from here. */
export async function loadFindStale(): Promise<((project: Project) => FindStale) | undefined> {
  return undefined;
}
