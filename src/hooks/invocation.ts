/** `start-part` gives a further part of the start text, where one hook cannot carry it all. */
export const START_JOBS = ["session-start", "start-part", "subagent-start"];
export const HOOK_JOBS = [...START_JOBS, "moment", "session-end", "pre-compact"];

/** A hook's command line. */
export type Invocation = { job: string; agent?: string; part?: string; plugin?: boolean };
