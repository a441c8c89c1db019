// The hook before a tool call, and the prompt that lifts a guard. A guard only ever denies.

import type { Attempt } from "../agents/attempt.ts";
import type { HookCall, HookReply } from "../agents/host.ts";
import { type Env, isRunning } from "../base/process.ts";
import { clip, count } from "../base/text.ts";
import { openProject } from "../open-project.ts";
import type { Language } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import type { Location } from "../project/root.ts";
import { findGuards, type GuardedLine, showGuards } from "../recall/guard/guarded-lines.ts";
import { isAllow, mayLift, mentionsAllow } from "../recall/guard/lifting.ts";
import type { Deed } from "../recall/guard/match.ts";
import { keyOf, readStanding, recordEvent } from "../recall/guard/stops.ts";
import { hookDeadline } from "../recall/lookup/lookup.ts";

const MAX_LINE_CHARS = 1500;
const MAX_MESSAGE_CHARS = 120;

const WORDING: Record<Language, Record<"before" | "never" | "lifting" | "ask" | "again" | "lifted", string>> = {
  en: {
    before: "This call was not run. The project's wiki has a rule to read before it:",
    never: "This call was not run. The team has a rule against it:",
    lifting:
      "This call was not run, as it could switch off a rule of the team's. Its page's other lines may be edited:",
    again: "If the call keeps to the rule, make it again, and it will run. If not, change it.",
    ask: 'Do not try another way to the same end. Ask the person. Only they can lift the rule, with the prompt "cwm: allow".',
    lifted: "For this session, the person has lifted the rules that stopped a call.",
  },
  ru: {
    before: "Вызов не выполнен. В вики проекта есть правило, которое нужно сначала прочесть:",
    never: "Вызов не выполнен. Его запрещает правило команды:",
    lifting: "Вызов не выполнен: он мог бы отключить правило команды. Другие строки его страницы править можно:",
    again: "Если вызов не нарушает правило, повтори его, и он выполнится. Иначе измени его.",
    ask: 'Не ищи обходной путь. Спроси человека. Снять правило может только он, сообщением "cwm: allow".',
    lifted: "На эту сессию человек снял правила, которые остановили вызов.",
  },
};

export function answerAttempt(location: Location, call: HookCall, attempt: Attempt, env: Env): HookReply {
  const project = openProject(location, env);
  const concerns = (line: GuardedLine, deed: Deed): boolean => {
    const hasStopped = (): boolean => readStanding(project, call).stopped.has(keyOf(line.guard));
    return line.guard.strength === "never" && mayLift(project, line, { attempt, deed }, hasStopped);
  };
  const found = findGuards(project, attempt, concerns, hookDeadline());
  const due = found.length > 0 ? settle(project, call, found) : [];
  const shown = showGuards(project, due);
  const [first] = shown;
  if (!first) return {};

  const wording = WORDING[project.config.language];
  const isNever = first.guard === "never";
  const lines = shown.map(({ path, line, text }) => `- ${clip(text, MAX_LINE_CHARS)} [${path}:${line}]`);
  const opening = due[0]?.isNamed ? wording[first.guard] : wording.lifting;
  const rule = `"${clip(first.text, MAX_MESSAGE_CHARS)}" (${first.path}:${first.line})`;
  return {
    denial: [opening, ...lines, isNever ? wording.ask : wording.again].join("\n"),
    message: `cwm: Stopped a call${isNever ? `: ${rule}. To let it run, type: cwm: allow` : ` once, for ${rule}.`}`,
  };
}

/** Those that stop this call. What becomes of each is recorded. */
function settle<T extends GuardedLine>(project: Project, call: HookCall, found: T[]): T[] {
  const { lifted, told, unanswered } = readStanding(project, call);
  const keysOf = (lines: T[]): Set<string> => new Set(lines.map(({ guard }) => keyOf(guard)));
  const due = found.filter(({ guard }) => {
    const key = keyOf(guard);
    return !lifted.has(key) && (guard.strength === "never" || !told.has(key));
  });
  if (due.length === 0) {
    for (const key of keysOf(found)) if (unanswered.has(key)) recordEvent(project, call, { what: "passed", key });
  }
  for (const key of keysOf(due)) recordEvent(project, call, { what: "stopped", key });
  return due;
}

/** `isNested`: the prompt's client was started by an agent's shell, and so the prompt may be that agent's. */
export function answerAllow(
  location: Location,
  call: HookCall,
  prompt: string,
  isNested: boolean,
  env: Env,
): HookReply {
  if (!mentionsAllow(prompt)) return {};
  const { stopped, lifted } = readStanding(location, call);
  const waiting = [...stopped].filter(([key]) => !lifted.has(key));
  if (!isAllow(prompt)) {
    return waiting.length > 0
      ? { message: 'cwm: Nothing is lifted. To lift a guard, start a prompt with "cwm: allow".' }
      : {};
  }
  if (waiting.length === 0) return { message: "cwm: Nothing is lifted: no guard is stopping a call in this session." };
  const runsElsewhere = waiting.some(([, { pid }]) => pid && call.pid && pid !== call.pid && isRunning(pid));
  if (isNested || runsElsewhere) {
    return { message: 'cwm: Nothing is lifted. Type "cwm: allow" in the agent whose call was stopped.' };
  }
  for (const [key] of waiting) recordEvent(location, call, { what: "lifted", key });
  return {
    context: WORDING[openProject(location, env).config.language].lifted,
    message: `cwm: Lifted ${count(waiting.length, "guard")} for this session.`,
  };
}
