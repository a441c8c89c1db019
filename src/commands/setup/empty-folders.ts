import fs from "node:fs";
import path from "node:path";
import { ifExists } from "../../base/files.ts";

/** Removes the folder of each of these files, innermost first, where their removal has left it empty. */
export function removeEmptyFolders(files: string[]): void {
  for (const dir of files.map((file) => path.dirname(file)).sort((a, b) => b.length - a.length)) {
    if (ifExists(() => fs.lstatSync(dir).isDirectory() && fs.readdirSync(dir).length === 0)) fs.rmdirSync(dir);
  }
}
