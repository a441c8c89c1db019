import { count } from "../../base/text.ts";
import { findLocation } from "../../project/root.ts";
import type { Call, Result } from "../command.ts";
import { type Line, styled } from "../output.ts";
import { doctor } from "./doctor.ts";

const COLOURS = { ok: "green", warning: "yellow", fault: "red" } as const;

export async function run(call: Call): Promise<Result> {
  call.progress("Checking the install");
  const checks = await doctor(findLocation(call.cwd, call.env), call.env);
  const amount = (wanted: string): number => checks.filter(({ status }) => status === wanted).length;
  const lines: Line[] = [
    ...checks.flatMap(({ name, status, message, cure }): Line[] => [
      [styled(COLOURS[status], status.padEnd(8)), styled("bold", name.padEnd(11)), message],
      ...(cure ? [`${" ".repeat(19)}${cure}`] : []),
    ]),
    `${count(amount("fault"), "fault")}, ${count(amount("warning"), "warning")}.`,
  ];
  return { value: { ok: amount("fault") === 0, checks }, lines, failed: amount("fault") > 0 };
}
