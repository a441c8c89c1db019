import fs from "node:fs";
import path from "node:path";
import { codeOf } from "./errors.ts";
import { ifExists } from "./files.ts";

export type Env = Record<string, string | undefined>;

/** As Node and the agents find it. On Windows, shells such as Git Bash set a HOME that they do not use. */
export function homeDir(env: Env): string {
  const [first, second] = process.platform === "win32" ? [env.USERPROFILE, env.HOME] : [env.HOME, env.USERPROFILE];
  return first || second || (require("node:os") as typeof import("node:os")).homedir();
}

/** Names the set of processes that this one can see. A container has ids of its own, which mean nothing outside it. */
export function processSpace(): string {
  const link = "/proc/self/ns/pid";
  return fs.existsSync(link) ? fs.readlinkSync(link).replace(/\D/g, "") : "0";
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    if (process.platform !== "linux") return true;
    // In a container nothing may reap a dead process, and it goes on answering signals.
    return !/\) Z [^)]*$/.test(ifExists(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "");
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** A program's absolute path. Relative PATH entries are passed over, so a project cannot shadow it. */
export function findProgram(name: string, env: Env): string | undefined {
  const windows = process.platform === "win32";
  const dirs = (env.PATH ?? env.Path ?? "").split(path.delimiter).filter((dir) => path.isAbsolute(dir));
  const places = path.basename(name) === name ? dirs.map((dir) => path.join(dir, name)) : [path.resolve(name)];
  return places
    .flatMap((file) => (windows && !path.extname(file) ? [`${file}.exe`, `${file}.cmd`] : [file]))
    .find((file) => {
      const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
      return stats?.isFile() && (windows || (stats.mode & 0o111) !== 0);
    });
}
