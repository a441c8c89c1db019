import type { Command } from "commander";
import { count } from "../../../base/text.ts";
import { currentProject, define, type Json } from "../command.ts";
import { type Line, printResult, styled } from "../output.ts";

export function addStatusCommand(program: Command): void {
  define(program, "status", "show what waits and why, and what today has cost", ["cwm status"]).action(
    async (options: Json) => {
      const { readStatus } = await import("../../../maintain/status.ts");
      const status = readStatus(currentProject(), new Date());
      const { calls, backgroundCalls, cap, tokens, costUsd } = status.today;
      const section = (title: string, lines: string[]): Line[] =>
        lines.length > 0 ? ["", [styled("bold", title)], ...lines.map((line) => `  ${line}`)] : [];
      printResult(options, status, () => [
        `Queued ${status.queued}, parked ${status.parked}, uncompiled ${status.uncompiled}, drafts ${status.drafts}. ` +
          `The worker is ${status.workerRunning ? "running" : "not running"}.`,
        `Today: ${count(calls, "model call")} (${backgroundCalls} of ${cap} in the background), ${tokens} tokens, $${costUsd.toFixed(4)}.`,
        `The wiki has pushed lines into sessions ${count(status.pushes, "time")}. cwm log shows what was learnt.`,
        ...section("Waiting", status.waiting),
        ...section(`Recent (${status.flushLog})`, status.recent),
      ]);
    },
  );
}
