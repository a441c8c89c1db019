// What every hook does first and last. No hook calls a model, waits or fails: each answers and leaves.

import fs from "node:fs";
import { findGuest } from "../agents/guests.ts";
import type { HookCall, HookReply, HookRunner } from "../agents/host.ts";
import { DEFAULT_HOST, HOSTS } from "../agents/table.ts";
import { explain } from "../base/errors.ts";
import { type Fields, stringOf } from "../base/json.ts";
import type { Env } from "../base/process.ts";
import { recordBoundary, recordPrompt, recordStart } from "../learn/capture/record.ts";
import { findLocation, type Location } from "../project/root.ts";
import { recordCompaction } from "../recall/guard/stops.ts";
import { answerAllow, answerAttempt } from "./guard.ts";
import { type Invocation, START_JOBS } from "./invocation.ts";
import { markLost, takeLoss } from "./lost-start.ts";
import { answerMoment } from "./moment.ts";
import { readPayload } from "./payload.ts";
import { answerStart } from "./session-start.ts";
import { ALONE, findShare, isRepeat, isWanted } from "./share.ts";

type Run = { host: HookRunner; location: Location; call: HookCall; env: Env; withIndex: boolean };

/** Reads the agent's payload from standard input, and writes the hook's output. */
export function runHook(invocation: Invocation, env: Env): void {
  const owner = invocation.agent ? HOSTS.find(({ name }) => name === invocation.agent) : DEFAULT_HOST;
  if (!owner || env.CWM_IN_MODEL_CALL) return;
  const payload = readPayload();
  const host = (invocation.agent ? undefined : findGuest(payload, env)) ?? owner;
  if (host.ignores?.(payload)) return;
  let reply: HookReply = {};
  try {
    reply = dispatch(invocation, host, payload, env);
  } catch (error) {
    // The user is told once, at the start, and not again at each tool call.
    if (isFirstStart(invocation)) reply = { message: prefixed(explain(error)) };
    else fs.writeFileSync(2, `cwm: ${explain(error)}\n`);
  }
  if (reply.context === undefined && reply.message === undefined) return;
  fs.writeFileSync(1, JSON.stringify(host.writeReply(reply, stringOf(payload.hook_event_name) || "SessionStart")));
}

function dispatch(invocation: Invocation, host: HookRunner, payload: Fields, env: Env): HookReply {
  const { job, part = "1", plugin = false } = invocation;
  const facts = host.readPayload(payload, env);
  if ((job === "moment" && facts.moments.length === 0) || (job === "guard" && !facts.attempt)) return {};
  const location = findLocation(facts.launchDir, env);
  if (!isWanted(location, env)) return {};
  const share =
    START_JOBS.includes(job) || plugin ? findShare(host, { ...facts, root: location.root, job, plugin }, env) : ALONE;
  if (!share) return {};
  const { withIndex, ...parts } = facts.subagent ? ALONE : share;
  const call = { ...facts, ...parts, agent: host.name, cap: host.cap, part: Number(part) };
  const isGuest = !HOSTS.some((each) => each === host);
  if (isGuest && call.part <= call.parts && isRepeat(location, call, payload)) return {};
  return doJob({ host, location, call, env, withIndex }, job);
}

function doJob(run: Run, job: string): HookReply {
  const { location, call, env } = run;
  if (job === "pre-compact" || (call.part === 1 && isFresh(call.source))) attempt(() => forgetStops(run));
  if (START_JOBS.includes(job)) return call.part <= call.parts ? onStart(run) : {};
  if (job === "session-end" || job === "pre-compact") return onBoundary(run, job);
  if (job === "guard" && call.attempt) return answerAttempt(location, call, call.attempt, env);
  return job === "moment" ? onMoment(run) : {};
}

function onStart({ host, location, call, env, withIndex }: Run): HookReply {
  if (call.part > 1 || call.subagent) return answerStart(location, call, env, withIndex);
  const registered = attempt(() => {
    if (isCaptured(host, call) && !env.CWM_DRY_START) recordStart(location, call, env);
    if (host.lossSigns && call.source !== "startup") markLost(location, call);
    return {};
  });
  // Such an agent is given its start text with the first prompt.
  if (host.lossSigns) return registered;
  return join([registered, attempt(() => answerStart(location, call, env, withIndex))]);
}

function onMoment(run: Run): HookReply {
  const { host, location, call, env } = run;
  const [first] = call.moments;
  const replies = first?.kind === "prompt" && isCaptured(host, call) ? onPrompt(run, first.text) : [];
  // A push that fails is not worth a word at each tool call. The start tells of the fault.
  const { context } = attempt(() => answerMoment(location, call, env));
  return join([...replies, { context }]);
}

function onPrompt({ host, location, call, env }: Run, prompt: string): HookReply[] {
  const privacy = attempt(() => ({ message: prefixed(recordPrompt(location, call, prompt, env)) }));
  const lostStart = attempt(() => {
    const source = host.lossSigns && takeLoss(location, call, host.lossSigns);
    if (source && isFresh(source)) recordCompaction(location, call);
    return source ? answerStart(location, { ...call, source }, env, true) : {};
  });
  const isNested = host.shellVariable !== undefined && env[host.shellVariable] !== undefined;
  return [privacy, lostStart, attempt(() => answerAllow(location, call, prompt, isNested, env))];
}

function onBoundary({ host, location, call, env }: Run, job: "session-end" | "pre-compact"): HookReply {
  if (isCaptured(host, call)) recordBoundary(location, call, job, env);
  if (host.lossSigns && job === "session-end") markLost(location, call);
  return {};
}

function forgetStops({ location, call }: Run): HookReply {
  recordCompaction(location, call);
  return {};
}

const isFirstStart = ({ job, part }: Invocation): boolean =>
  job === "session-start" || (job === "start" && part === "1");
const isFresh = (source: string): boolean => source === "compact" || source === "clear";
const isCaptured = (host: HookRunner, call: HookCall): boolean => !host.readsOnly && !call.subagent;
const prefixed = (sentence: string | undefined): string | undefined => sentence && `cwm: ${sentence}`;

/** A step that fails becomes a message, and costs the agent nothing that the other steps give. */
function attempt(step: () => HookReply): HookReply {
  try {
    return step();
  } catch (error) {
    return { message: prefixed(explain(error)) };
  }
}

function join(replies: HookReply[]): HookReply {
  const joined = (field: keyof HookReply, gap: string): string | undefined => {
    const texts = replies.flatMap((reply) => reply[field] ?? []);
    return texts.length > 0 ? [...new Set(texts)].join(gap) : undefined;
  };
  return { context: joined("context", "\n\n"), message: joined("message", "\n") };
}
