// Whether a symptom is in a command's output. Pushes, flush and `repeats` all ask here, so they agree.

import { stripControls } from "../base/text.ts";

/** Chinese, Japanese and Korean have no spaces, so there each character is a word. */
const WORD = /[a-z\d_\u00c0-\u1fff]+|[\u3040-\u9fff\uac00-\ud7af]/g;
/** What differs from run to run: a duration, a date, a time or a place in a file, and a hash or an address. */
const CHANGING =
  /\b\d[\d.]* ?(?:ms|s|m)\b|\b\d{4}-\d\d-\d\d(?:t[\d:.]+z?)?|\b\d+(?::\d+)+|(?<=\.[a-z]{1,4})[:(]\d[\d:,]*|\b(?:0x)?(?=[a-f]*\d)[\da-f]{7,}\b/g;
/** As test runners print it, perhaps after a task's name or a time. */
const PASSED =
  /(?:^|\s)(?:\(pass\)|[✓✔√]|PASS(?:ED)?:?)(?:\s|$)|^\s*ok\s+(?:\d+\s|\S+\s+(?:[\d.]+s|\(cached\)))|\.\.\. ok\s*$/;
/** A shorter symptom would be met by chance. */
const MIN_BYTES = 8;

/** Whether a line of output tells of a test that passed. Such a test's name often quotes an error. */
export const isPassedTest = (line: string): boolean => PASSED.test(line);

export function withoutPassedTests(output: string): string {
  const lines = stripControls(output).split("\n");
  return lines.filter((line) => !isPassedTest(line)).join("\n");
}

/** What two runs of one failure have in common: `Can't find 'x' (12ms)` gives `can t find x`. */
export function symptomKey(text: string): string {
  const whole = stripControls(text).replace(/\w+…$/, "");
  return whole.normalize("NFC").toLowerCase().replace(CHANGING, " ").match(WORD)?.join(" ") ?? "";
}

/** An output as `holdsSymptom` takes it, for testing many symptoms. */
export const outputKey = (output: string): string => ` ${symptomKey(withoutPassedTests(output))} `;

export function holdsSymptom(key: string, symptom: string): boolean {
  const words = symptomKey(symptom);
  return Buffer.byteLength(words) >= MIN_BYTES && key.includes(` ${words} `);
}

/** Whether the output has the symptom's words in a row. */
export const showsSymptom = (output: string, symptom: string): boolean => holdsSymptom(outputKey(output), symptom);
