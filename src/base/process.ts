import fs from "node:fs";
import { codeOf } from "./errors.ts";
import { ifExists } from "./files.ts";

export type Env = Record<string, string | undefined>;

/** Names the set of processes that this one can see. A container has ids of its own, which mean nothing outside it. */
export function processSpace(): string {
  const link = "/proc/self/ns/pid";
  return fs.existsSync(link) ? fs.readlinkSync(link).replace(/\D/g, "") : "0";
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container nothing may reap a dead process, and it goes on answering signals.
    return !/\) Z [^)]*$/.test(ifExists(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "");
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
