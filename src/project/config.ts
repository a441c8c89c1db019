import type { BackendName } from "../agents/model.ts";
import { BACKENDS } from "../agents/table.ts";
import { UserError } from "../base/errors.ts";

export type Language = "en" | "ru";
/** Which sessions are captured. */
export type Capture = "all" | "interactive" | "none";
export type Config = ReturnType<typeof readConfig>;

/** A variable's value and where it was set, if it is set. */
export type Variables = (name: string) => { value: string; origin: string } | undefined;

function read<T>(
  lookup: Variables,
  name: string,
  fallback: T,
  wanted: string,
  parse: (text: string) => T | undefined,
): T {
  const found = lookup(name);
  const value = found ? parse(found.value.trim()) : fallback;
  if (value !== undefined) return value;
  const cure = `Set it to ${wanted}, or unset it.`;
  throw new UserError(`${name} is ${JSON.stringify(found?.value)} in ${found?.origin}. ${cure}`);
}

function parseSwitch(text: string): boolean | undefined {
  if (/^(1|true|yes|on)$/i.test(text)) return true;
  return /^(0|false|no|off)$/i.test(text) ? false : undefined;
}

function readSwitch(lookup: Variables, name: string, fallback: boolean): boolean {
  return read(lookup, name, fallback, "1 or 0", parseSwitch);
}

export function readCapture(lookup: Variables): Capture {
  return read<Capture>(lookup, "CWM_CAPTURE", "all", "1 or 0, or interactive", (text) => {
    if (text.toLowerCase() === "interactive") return "interactive";
    const on = parseSwitch(text);
    if (on === undefined) return undefined;
    return on ? "all" : "none";
  });
}

export const readCaptureFailures = (lookup: Variables): boolean => readSwitch(lookup, "CWM_CAPTURE_FAILURES", true);

export function readConfig(lookup: Variables) {
  const whole = (name: string, fallback: number, min: number, max = Number.MAX_SAFE_INTEGER): number => {
    const wanted = `a whole number ${max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`}`;
    return read(lookup, name, fallback, wanted, (text) =>
      /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max ? Number(text) : undefined,
    );
  };
  const either = <T extends string>(name: string, fallback: T, ...others: T[]): T =>
    read(lookup, name, fallback, [fallback, ...others].join(" or "), (text) =>
      [fallback, ...others].find((choice) => choice === text.toLowerCase()),
    );
  return {
    maxContextChars: whole("CWM_MAX_CONTEXT_CHARS", 30_000, 1000, 60_000),
    maxIndexChars: whole("CWM_MAX_INDEX_CHARS", 8000, 1),
    recall: readSwitch(lookup, "CWM_RECALL", true),
    guards: readSwitch(lookup, "CWM_GUARDS", true),
    compileAfterHour: whole("CWM_COMPILE_AFTER_HOUR", 22, 0, 24),
    backlogDays: whole("CWM_COMPILE_BACKLOG_THRESHOLD", 3, 1),
    compilePending: readSwitch(lookup, "CWM_COMPILE_PENDING", false),
    flushDedupSeconds: whole("CWM_FLUSH_DEDUP_SECONDS", 60, 0),
    minTurnsSessionEnd: whole("CWM_MIN_TURNS_SESSION_END", 1, 0),
    minTurnsPreCompact: whole("CWM_MIN_TURNS_PRE_COMPACT", 5, 0),
    maxFlushTurns: whole("CWM_MAX_FLUSH_TURNS", 2, 1),
    maxCompileTurns: whole("CWM_MAX_COMPILE_TURNS", 30, 1),
    language: either<Language>("CWM_LANGUAGE", "en", "ru"),
    model: read(lookup, "CWM_MODEL", "sonnet", "a model name such as sonnet, or none", (text) =>
      /^\w[\w.:/@[\]-]*$/.test(text) ? text.replace(/^none$/i, "none") : undefined,
    ),
    /** Whose client calls the model. */
    backend: either<BackendName | "auto">("CWM_BACKEND", "auto", ...BACKENDS.map(({ name }) => name)),
    modelTimeoutSeconds: whole("CWM_MODEL_TIMEOUT_SECONDS", 300, 1, 3000),
    maxCallsPerDay: whole("CWM_MAX_CALLS_PER_DAY", 50, 0),
    capture: readCapture(lookup),
    captureFailures: readCaptureFailures(lookup),
    autoCompile: readSwitch(lookup, "CWM_AUTO_COMPILE", true),
    dailyLayout: either<"day" | "entry">("CWM_DAILY_LAYOUT", "day", "entry"),
    writeTo: either<"tree" | "branch">("CWM_WRITE_TO", "tree", "branch"),
  };
}
