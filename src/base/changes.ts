import { groupBy } from "./lists.ts";

/** A file's exact text on both sides of a write; null where it does not exist. `file` is absolute. */
export type Change = { file: string; before: string | null; after: string | null };

export function isRealChange({ before, after }: Change): boolean {
  return before !== after;
}

/** Several changes in a row as one for each file. */
export function foldChanges(changes: Change[]): Change[] {
  const folded = new Map<string, Change>();
  for (const change of changes) {
    folded.set(change.file, { ...(folded.get(change.file) ?? change), after: change.after });
  }
  return [...folded.values()];
}

/** The files that the changes also name in another letter case. On some disks two such names are one file. */
export function twinsIn(changes: Change[]): string[] {
  const names = groupBy([...new Set(changes.map(({ file }) => file))], (file) => file.normalize().toLowerCase());
  return [...names.values()].filter(({ length }) => length > 1).flat();
}
