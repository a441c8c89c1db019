import fs from "node:fs";
import { codeOf } from "./errors.ts";
import { ifExists } from "./files.ts";

export type Env = Record<string, string | undefined>;

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container nothing may reap a dead process, and it goes on answering signals.
    return !/\) Z [^)]*$/.test(ifExists(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "");
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
