import { expect } from "vitest";
import { redactAll } from "../../src/redact/redact.ts";

export const R = "[REDACTED]";

/** Fake secrets are put together at run time, so that no scanner finds one in the tests. */
export function fake(length: number, alphabet = "aB3dE7gH1jK9mN5pQ2sT8vW4yZ6"): string {
  return Array.from({ length }, (_, i) => alphabet[(i * 7) % alphabet.length]).join("");
}

export async function redact(text: string): Promise<string | undefined> {
  return (await redactAll([text]))[0];
}

/** One case a line. `⏎` is a line break, `⇥` a tab, `´` a backtick and `＄` a dollar sign. */
export function lines(text: TemplateStringsArray): string[] {
  return text.raw
    .join("")
    .trim()
    .split("\n")
    .map((line) => line.replaceAll("⏎", "\n").replaceAll("⇥", "\t").replaceAll("´", "`").replaceAll("＄", "$"));
}

/** `§` in the template is the value. It is tried alone, and amid other text with a BOM and CRLF. */
export async function expectRedacted(template: string, value: string): Promise<void> {
  for (const saved of [template, `\uFEFFBefore.\n${template}\nAfter.`.replaceAll("\n", "\r\n")]) {
    expect.soft(await redact(saved.replaceAll("§", () => value))).toBe(saved.replaceAll("§", R));
  }
}
