import fs from "node:fs";
import path from "node:path";
import type { Env } from "./process.ts";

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
