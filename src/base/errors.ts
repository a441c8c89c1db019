/** A fault that the user can mend. Its message names the cause and the cure. */
export class UserError extends Error {}

const CURES: Record<string, string> = {
  ENOSPC: "the disk is full. Free some space",
  EDQUOT: "the disk quota is used up. Free some space",
  EACCES: "permission is denied. Check the folder's owner and mode",
  EPERM: "permission is denied. Check the folder's owner and mode",
  EROFS: "the folder is read-only, as it is inside Claude Code's sandbox. Run the command in a terminal",
  EISDIR: "it is a folder where a file belongs. Move it away",
  ENOTDIR: "a file stands where a folder belongs. Move it away",
};

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Any thrown value as a sentence for the user. */
export function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const cure = CURES[codeOf(error) ?? ""];
  const path = (error as NodeJS.ErrnoException).path ?? "a file";
  return cure ? `Cannot use ${path} (${codeOf(error)}): ${cure}. Nothing was lost.` : error.message;
}

/** Something that holds work up. It `needsPerson` where that work is stuck until someone acts. */
export type Problem = {
  /** Set where no background call can be made. */
  noCalls?: "no-model" | "paused" | "capped";
  message: string;
  cure: string;
  needsPerson: boolean;
};

export function describeProblem({ message, cure }: Problem): string {
  return `${message} ${cure}`;
}

/** What a check has found. A `fault` stops some part from working; a `warning` may. Both come with a cure. */
export type Finding = { status: "ok" | "warning" | "fault"; message: string; cure?: string };

export const ok = (message: string): Finding => ({ status: "ok", message });
export const warning = (message: string, cure: string): Finding => ({ status: "warning", message, cure });
export const fault = (message: string, cure: string): Finding => ({ status: "fault", message, cure });

export const describeFinding = ({ message, cure }: Finding): string => (cure ? `${message} ${cure}` : `${message}.`);

/** The result of `run`, or undefined where it throws an error of this kind. */
export function unless<T>(kind: abstract new (...args: never) => Error, run: () => T): T | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof kind) return undefined;
    throw error;
  }
}
