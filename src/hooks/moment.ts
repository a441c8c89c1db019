import type { HookCall, HookReply } from "../agents/host.ts";
import type { Env } from "../base/process.ts";
import { openProject } from "../open-project.ts";
import type { Location } from "../project/root.ts";
import { hookDeadline } from "../recall/lookup/lookup.ts";
import { claimPush, readGiven } from "../recall/push/given.ts";
import { composePush, findMatches } from "../recall/push/push.ts";

/** A push that loses a line to another hook is made again without it. */
const MAX_TRIES = 4;

export function answerMoment(location: Location, call: HookCall, env: Env): HookReply {
  const project = openProject(location, env);
  const matches = findMatches(project, call.moments, hookDeadline());
  for (let tries = 0; matches.length > 0 && tries < MAX_TRIES; tries++) {
    const { text, prints } = composePush(project, matches, readGiven(project, call));
    if (!text) break;
    if (claimPush(project, call, prints, text.length)) return { context: text };
  }
  return {};
}
