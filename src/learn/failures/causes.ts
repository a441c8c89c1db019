// Which lines of a command's output name the cause of a failure, and whether the output says that the command failed.

import { groupBy } from "../../base/lists.ts";
import { stripControls } from "../../base/text.ts";
import { dropPrivate } from "../../redact/private-spans.ts";
import { isPassedTest, symptomKey } from "../../text/symptoms.ts";

export type Cause = {
  /** The same for every run of this failure. */
  key: string;
  /** The part of the line that stays the same from run to run. */
  symptom: string;
  line: string;
  /**
   * An `error` is labelled as one, and a `mention` only sounds like one. A `test` names what failed, and not why. A
   * `guess` is what a failed command said in a short output.
   */
  kind: "error" | "mention" | "test" | "guess";
  /** The source file that the line points at, if it does. */
  file?: string;
};

/** `verdict` is what the output itself says of the run, as in "3 failed" or "0 fail". */
export type Reading = { causes: Cause[]; verdict?: "failed" | "passed" };

const MAX_LINE_CHARS = 1000;
/** Of a longer output, the middle is left unread. */
const MAX_OUTPUT_CHARS = 200_000;
const MAX_CAUSES = 30;
const MAX_GUESS_LINES = 4;
const MIN_KEY_CHARS = 12;
const STUB_WORDS = 3;

/** What runners put before each line: a CI job and its time, a task's name, a container's name, a clock. */
const PREFIXES = [
  /^(?:[^\t]*\t[^\t]*\t)?\ufeff?\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z?\]? |^\[?\d\d:\d\d:[\d.]+(?: [AP]M)?\]? /,
  /^[@\w][\w@/.-]*(?::[a-z][\w-]*)+: |^(?:[@\w][\w@/.-]* (?:test|build|lint|typecheck|check|dev)[\w:-]*: )+/,
  /^\[(?!error|fatal)[a-z][\w:-]*\] |^[a-z][\w-]*-\d+ +\| |^#\d+ [\d.]+ |^##(?=\[error\])|^(?:E|remote:) +|^\^ /,
];
/** As in `src/a.ts(5,8): `, `a.go:12:3: ` or `a.py:7: `. */
const POSITION = /^([\w@./\\[\]()-]+\.[a-z]{1,6})(?::\d+(?::\d+)?|\(\d+,\d+\))(?::| -) /;
/** Source that is quoted, a frame, an echoed command, a diff, a hint, a warning or a test's own comparison. */
const NO_CAUSE = [
  /^(?:>? ?\d+(?: +\d+)? *[│|]|[│|$>+#]|-(?!-- FAIL)|@@|\/\/|at |File "|[0-9a-f]{7,40} |["'{<(](?!fail\)|eval\)))/,
  /^(?:\W{0,3}|npm )(?:hint|help|note|info|debug|warn)\b|^.{0,40}warning\b|^[iℹ⚠]\W|^! (?!\[)|[{;,(]$/i,
  /expect\(|^\W*(?:Expected|Received|Assertion\w*|assert|Error Trace|Error: +(?:Not equal|Should be))\b|^CONFLICT/,
];
/** Lines that say that something failed, and not why. */
const FAILED = [
  /(?:^|[^\w\s] *| {2}|\b(?:Found|Tests|Files|with|generated|examples,) )[1-9]\d* (?:tests? |problems? \(|checks? )?(?:fail(?:ed|ing|ures?)?|errors?|issues:)(?!\w)|^Failed: /i,
  /\bexit(?:ed)?(?: with)?(?: exit| non-zero exit)? (?:code:?|status:?) ?[1-9]|\bexited \([1-9]|\bfailed \(code [1-9]/i,
  /^(?:FAIL|FAILED|BUILD FAIL\w+|FAILURE:)(?:\s|$)|^Traceback |^make(?:\[\d+\])?: \*{3} .*Error \d|ELIFECYCLE|_FIRST_FAIL\b/,
  /\b(?:task|build|run|merge|command|script|hook|tests?|compilation)(?: `[^`]*`)? failed(?: with errors?| in [\d.]+m?s)?[.!;]?(?: fix |$)/i,
  /Some \w+ were emitted|Unhandled error|aborting due to|could not (?:compile|apply)|failed to push some|too many errors|issues found$/i,
  /^npm (?:error|ERR!) (?:code|path|command|errno|syscall|workspace|location|Lifecycle|A complete log)|Command failed:|--verbose/,
];
const PASSED =
  /\b0 (?:fail\w*|errors?|issues)\b|\b[1-9]\d* (?:pass(?:ed|ing)?|successful)\b|^(?:ok\s|PASS\b|OK$|BUILD SUCCESS)/;
const FAILED_TEST =
  /^(?:\(fail\)|--- FAIL:|FAILED|FAIL:?(?=.* > )|not ok \d+(?: -)?|[✗✘✕]|●(?=.* › )|\d+\)(?= \[)) +(?=\S)/;
/** How a line starts that a program means as an error: `error: `, `Doppler Error: `, `TypeError: `, `npm ERR! `. */
const LABEL =
  /^\W{0,3}(?:[\w.-]+:? ){0,2}?(?:(?:[\w.]*(?:[Ee]rror|Exception)|[Ff]atal|panic|[Оо]шибка)(?:\[\w+\]| \[?[A-Z_]+\d*\]?)?:|\[?(?:ERROR|FATAL|ERR!|ERR_\w+)\]?:?|\[error\]|npm error)\s*/;
/** Words in which trouble is told with no such label. */
const TROUBLE =
  /\b(?:not (?:found|installed|set|running|defined|permitted|recognized|a git)|no such|no matches found|denied|refused|timed out|cannot|can't|could not|couldn't|unable to|failed to|missing|unknown|unrecognized|unsupported|does not exist|already in use|must be set|is required|no rule to make|rejected|E(?:NOENT|ACCES|PERM|ADDRINUSE|CONN[A-Z]+|TIMEDOUT))\b|\bfailed[:(]|\bfailed \(|не (?:найден|удалось)/i;
/** What a program logs as it goes: a line with a time or a tag before it. */
const LOGGED = /^(?:\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z?\]? +\W?(?:ERROR|error)|\[[A-Z][a-z]\w+\])/;
/** Jest, Vitest and pytest say which lines a test printed. */
const TESTS_OWN = /^(?: *console\.\w+|std(?:err|out) \| .*|-+ Captured \w+ \w+ -+)\n(?:(?![=_]{3}).+\n)*/gm;
/** Trouble that shows by itself that the command failed: the shell or the system says it. */
const SURE = /^(?:\S*sh|\(eval\)|env|\S+): .*(?:not found|denied|refused|no matches found)/i;
/** A line in which these words stand by chance is too common to be worth the rules above. */
const WORTH_READING =
  /err|fail|fatal|panic|exception|not |no |can't|n't|denied|refused|timed|unable|missing|unk|unre|unsup|already|must|requi|reject|exit|issues|trace|pass|ok|success|\bE[A-Z]{4}|[✗✘●×]|\d[:)]|[а-я]/i;
/** What differs between machines and runs: a full path, an id, a hash, a duration, a time, or what was redacted. */
const CHANGING =
  /(?<![\w@.:/])["'`(]?(?:~|[A-Z]:|file:\/\/)?[/\\](?!dev\/|bin\/|usr\/bin|var\/run)[\w.@-]+[/\\]\S*|\S*(?:\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,}\b|\d{8,}|\d\d:\d\d:\d\d|REDACTED)\S*|[[(][\d.]+ ?m?s[\])]/;
const CODE = /\w\(["'`]|`\{/;
const SENTENCE = /^(?!(?:Check|Runn|Start|Load|Build|Finish)(?:ed|ing)|Ran |Done )[^\t ]+ [^\t ]+ [^\t]+$/;
const DANGLING = /^[\s:,.×-]+|(?:\s+(?:from|at|in|on|to|for|of|imported))*[\s:,.-]*$/g;
/** What follows the name in `Cannot find module 'x' or its types` differs from tool to tool. */
const UP_TO_NAME = /^[^'"`]*\b(?:find|locate|resolve) \w+ ['"`][^'"`]+/;
const SHELL_NAME = /^(?:\S*\b(?:ba|z|da)?sh|\(eval\))(?::\d+|: line \d+|: \d+)?: /;

/** `failed` is what the agent reported. A pipe hides that, so the output has a say too. */
export function readOutput(output: string, failed: boolean): Reading {
  const lines = linesOf(output);
  const telling = lines.filter(
    (line) => WORTH_READING.test(line) && !isPassedTest(line) && !matchesAny(NO_CAUSE, line),
  );
  const isVerdict = (line: string): boolean => !FAILED_TEST.test(line) && matchesAny(FAILED, line);
  const all = telling.flatMap((line) => (isVerdict(line) ? [] : (causeIn(line) ?? [])));
  const causes = [...groupBy(all, ({ key }) => key).values()].slice(0, MAX_CAUSES).map(([first]) => first);
  const found = causes.length === 0 && failed ? guessCause(lines) : causes;
  if (telling.some((line) => matchesAny([...FAILED, FAILED_TEST, SURE], line)))
    return { causes: found, verdict: "failed" };
  if (lines.some((line) => PASSED.test(line))) return { causes: found, verdict: "passed" };
  // With no word of success, an error's label is the verdict.
  return { causes: found, verdict: causes.some(({ kind }) => kind === "error") ? "failed" : undefined };
}

const matchesAny = (forms: RegExp[], line: string): boolean => forms.some((form) => form.test(line));

function linesOf(output: string): string[] {
  const half = MAX_OUTPUT_CHARS / 2;
  const open = dropPrivate(output);
  const text = open.length > MAX_OUTPUT_CHARS ? `${open.slice(0, half)}\n${open.slice(-half)}` : open;
  return stripControls(text.replace(/\r\n?/g, "\n"))
    .replace(TESTS_OWN, "")
    .split("\n")
    .filter((line) => line.length <= MAX_LINE_CHARS)
    .map((line) =>
      LOGGED.test(line) ? line : PREFIXES.reduce((rest, prefix) => rest.replace(prefix, "").trim(), line),
    )
    .filter(Boolean);
}

function causeIn(line: string): Cause | undefined {
  // Of a flaky suite, another test fails each time.
  if (FAILED_TEST.test(line)) return toCause(line, line.replace(/ [>›] (?!.* [>›] ).*/, ""), "test");
  const [position = "", file] = POSITION.exec(line) ?? [];
  const message = line.slice(position.length);
  if (LOGGED.test(line) && /^\W*\d/.test(line)) return toCause(line, line.replace(LOGGED, ""), "mention");
  if ((LABEL.test(message) && !LOGGED.test(line)) || SURE.test(message)) return toCause(line, message, "error", file);
  const isMention = (file !== undefined || TROUBLE.test(message) || message.startsWith("× ")) && !CODE.test(message);
  return isMention ? toCause(line, message, "mention", file) : undefined;
}

/** A short output of a failed command says why, in whatever words. */
function guessCause(lines: string[]): Cause[] {
  const said = lines.filter((line) => !matchesAny([...NO_CAUSE, ...FAILED], line));
  const first = said.length <= MAX_GUESS_LINES ? said.find((line) => SENTENCE.test(line)) : undefined;
  const cause = first && !PASSED.test(first) && toCause(first, first, "guess");
  return cause ? [cause] : [];
}

function toCause(line: string, message: string, kind: Cause["kind"], file?: string): Cause | undefined {
  // A bare label says nothing, whereas `Doppler Error:` and `KeyError:` do.
  const bare = message
    .replace(SHELL_NAME, "")
    .replace(/^\W*(?:(?:[Ee]rror|fatal)(?: TS\d+)?[\]:]|ERROR\b\]?|npm (?:error|ERR!))/, "");
  const [start, end] = [steadyPart(bare), steadyPart(bare.replace(/^.*[/\\]/, ""))];
  // Of `Unable to create '/app/.git/index.lock': File exists`, the end says more.
  const symptom = start.split(" ").length <= STUB_WORDS && end.includes(" ") && end.length > start.length ? end : start;
  const key = symptomKey(UP_TO_NAME.exec(symptom)?.[0] ?? symptom).replace(/ ?\b\d+\b/g, "");
  return key.length >= MIN_KEY_CHARS ? { key, symptom, line, kind, file } : undefined;
}

function steadyPart(message: string): string {
  const parts = message.split(CHANGING).map((part) => part.replace(DANGLING, ""));
  return parts.find((part) => TROUBLE.test(part)) ?? parts.reduce((a, b) => (b.length > a.length ? b : a));
}
