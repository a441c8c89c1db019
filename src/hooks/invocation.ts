/**
 * `start` gives one part of the start text. `session-start` and `start-part` are the first part and a further one
 * under the names that the plugin and the commands of earlier releases use.
 */
export const START_JOBS = ["start", "session-start", "start-part", "subagent-start"];
export const HOOK_JOBS = [...START_JOBS, "moment", "guard", "session-end", "pre-compact"];

/** A hook's command line. */
export type Invocation = { job: string; agent?: string; part?: string; plugin?: boolean };
