// The one door to the model: everything that passes is capped, counted, redacted and checked against a schema.

import fs from "node:fs";
import * as z from "zod";
import type { Failed, Route, Spent } from "../agents/model.ts";
import { BACKENDS, DRIVERS } from "../agents/table.ts";
import { describeFinding, explain } from "../base/errors.ts";
import { readJson, writeAtomic } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { clip, oneLine, stripControls } from "../base/text.ts";
import type { Project } from "../project/project.ts";
import { statePath, writeState } from "../project/state.ts";
import { redactAll } from "../redact/redact.ts";
import { clientFor, findClient, findModel, type Model } from "./client.ts";
import { addUsage, type Caller, whyNoCall } from "./may-call.ts";
import { type Failure, recordAttempt } from "./retry.ts";

export type Question<T> = {
  system: string;
  /** It must start with fixed text: the client runs a prompt that starts with a slash as a command. */
  prompt: string;
  schema: z.ZodType<T>;
  /** Asked just before the call, and again after it. On a no, nothing is sent, or the reply is thrown away. */
  mayLeave?: () => boolean;
  /** Set where the prompt holds a session's words. */
  origin?: Origin;
};
export type Answer<T> = Spent & ({ kind: "ok"; value: T } | Failure);

const FREE = { tokens: 0, costUsd: 0 };
const KEPT_PRIVATE = {
  kind: "withheld",
  cause: "A session has been made private, so its words are left out.",
} as const;

/** Several questions for one job. `spent` counts the calls that were made, and their cost. */
export type ModelRun = {
  spent: Spent & { calls: number };
  ask: <T>(project: Project, question: Question<T>) => Promise<Answer<T>>;
};

/** `maxCalls` is compile's limit: after that many calls, a question is `withheld`. The rest holds for each question. */
type RunOptions = Pick<Question<unknown>, "mayLeave" | "origin"> & { caller: Caller; maxCalls?: number };

export function modelRun({ caller, maxCalls = Infinity, mayLeave, origin }: RunOptions): ModelRun {
  const spent = { calls: 0, ...FREE };
  const ask: ModelRun["ask"] = async (project, question) => {
    if (spent.calls >= maxCalls) {
      const cause = `This run has made its ${maxCalls} model calls (CWM_MAX_COMPILE_TURNS). Run cwm compile again.`;
      return { kind: "withheld", cause, ...FREE };
    }
    const answer = await askModel(project, { mayLeave, origin, ...question }, caller);
    if (answer.tokens > 0 || (answer.kind !== "absent" && answer.kind !== "withheld")) spent.calls++;
    spent.tokens += answer.tokens;
    spent.costUsd += answer.costUsd;
    return answer;
  };
  return { spent, ask };
}

/** The `caller` decides which cap applies. None does to a person. */
export async function askModel<T>(
  project: Project,
  question: Question<T>,
  caller: Caller = "person",
): Promise<Answer<T>> {
  const usual = findModel(project);
  if ("absent" in usual) return { kind: "absent", cause: usual.absent, ...FREE };
  const withheld = whyNoCall(project, caller);
  if (withheld) return { ...withheld, ...FREE };
  const { origin } = question;
  const { backend, program, profile, refusal: noRoute } = findRoute(project, usual, origin);
  // It holds up that session alone.
  if (noRoute && origin) return { kind: "bad", cause: `Nothing is sent. ${noRoute}`, ...FREE };
  const driver = DRIVERS[backend.name];
  const client = clientFor(project, program);
  const wrongPayer = driver.findRefusal?.(client);
  const cause = noRoute ?? (wrongPayer && describeFinding(wrongPayer));
  if (cause) return recordFailure(project, { kind: "outage", cause, needsPerson: true, ...FREE });

  const systemFile = statePath(project, "model", `${hash(question.system)}.txt`);
  if (!fs.existsSync(systemFile)) writeAtomic(systemFile, question.system);
  // The client refuses a `$schema` key.
  const { $schema: _, ...schema } = z.toJSONSchema(question.schema, { io: "input", target: "draft-7" });
  const [prompt = ""] = await redactAll([question.prompt]);

  if (question.mayLeave?.() === false) return { ...KEPT_PRIVATE, ...FREE };
  const [backgroundCalls, headlessCalls] = [Number(caller !== "person"), Number(caller === "headless")];
  addUsage(project, { calls: 1, backgroundCalls, headlessCalls });
  const reply = await driver.call(client, { profile, model: project.config.model, systemFile, prompt, schema });
  const spent = { tokens: reply.tokens, costUsd: reply.costUsd };
  addUsage(project, spent);
  if (reply.kind !== "ok") return recordFailure(project, reply);
  recordAttempt(project, { of: "call" });
  if (origin) rememberOrigin(project, origin, { profile });
  if (question.mayLeave?.() === false) return { ...KEPT_PRIVATE, ...spent };

  const parsed = question.schema.safeParse(await cleanStrings(reply.output));
  if (parsed.success) return { kind: "ok", value: parsed.data, ...spent };
  const fault = clip(oneLine(z.prettifyError(parsed.error)), 500);
  return { kind: "bad", cause: `The model's reply is invalid: ${fault}`, ...spent };
}

async function recordFailure(project: Project, failed: Failed & Spent): Promise<Failed & Spent> {
  const [cause = ""] = await redactAll([failed.cause]);
  const failure = { ...failed, cause };
  recordAttempt(project, { of: "call", failure });
  return failure;
}

async function cleanStrings(output: unknown): Promise<unknown> {
  const strings: string[] = [];
  const json = JSON.stringify(output, (_key, value: unknown) => {
    if (typeof value === "string") strings.push(stripControls(value));
    return value;
  });
  const clean = await redactAll(strings);
  let next = 0;
  return JSON.parse(json, (_key, value: unknown) => (typeof value === "string" ? clean[next++] : value));
}

// Which client a question goes to. A session that had a provider of its own, such as a company's gateway, goes only there.

/** Whose session the words are from, and the provider that its transcript names. */
export type Origin = { agent?: string; provider?: string };

const FILE = "last-origin.json";

/** A question about the wiki, as compile asks, has no `origin`. It goes where the last session went. */
function findRoute(project: Project, usual: Model, origin?: Origin): Model & Route {
  const { agent, provider } = origin ?? readJson<Origin>(statePath(project, FILE)) ?? {};
  const backend = BACKENDS.find(({ name }) => name === agent);
  const isUsual = backend === usual.backend;
  if (!backend || !provider || (!isUsual && project.config.backend !== "auto")) return usual;
  try {
    const route = DRIVERS[backend.name].findRoute?.(provider, project.env, isUsual) ?? {};
    if (!route.profile) return { ...usual, ...route };
    const program = findClient(project, backend);
    if (program) return { backend, program, ...route };
    const refusal = `The session used the provider "${provider}" of ${backend.title}, which was not found. Set ${backend.variable} to its path.`;
    return { ...usual, refusal };
  } catch (error) {
    return { ...usual, refusal: explain(error) };
  }
}

function rememberOrigin(project: Project, { agent, provider }: Origin, { profile }: Route): void {
  const origin = profile ? { agent, provider } : {};
  const last = readJson<Origin>(statePath(project, FILE)) ?? {};
  if (last.provider !== origin.provider) writeState(project, FILE, origin);
}
