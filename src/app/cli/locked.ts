import type { Project } from "../../project/project.ts";
import { progress } from "./output.ts";

/** Runs work that calls the model once the background worker, if there is one, has left. */
export async function whenIdle<T>(project: Project, run: () => Promise<T>): Promise<T> {
  const { withWorkerLock } = await import("../../learn/worker.ts");
  return withWorkerLock(project, () => progress("Waiting for the background worker"), run);
}
