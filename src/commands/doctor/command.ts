import type { Command } from "commander";
import { count } from "../../base/text.ts";
import { findLocation } from "../../project/root.ts";
import { define, type Json } from "../command.ts";
import { type Line, printResult, progress, styled } from "../output.ts";

const COLOURS = { ok: "green", warning: "yellow", fault: "red" } as const;

export function addDoctorCommand(program: Command): void {
  define(program, "doctor", "check the install end to end; exits with 1 on a fault", ["cwm doctor"]).action(
    async (options: Json) => {
      const { doctor } = await import("./doctor.ts");
      progress("Checking the install");
      const checks = await doctor(findLocation(process.cwd(), process.env), process.env);
      const amount = (wanted: string): number => checks.filter(({ status }) => status === wanted).length;
      printResult(options, { ok: amount("fault") === 0, checks }, () => [
        ...checks.flatMap(({ name, status, message, cure }): Line[] => [
          [styled(COLOURS[status], status.padEnd(8)), styled("bold", name.padEnd(11)), message],
          ...(cure ? [`${" ".repeat(19)}${cure}`] : []),
        ]),
        `${count(amount("fault"), "fault")}, ${count(amount("warning"), "warning")}.`,
      ]);
      if (amount("fault") > 0) process.exitCode = 1;
    },
  );
}
