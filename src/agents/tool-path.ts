import path from "node:path";

/** Git Bash and Cygwin spell C:\x as /c/x and /cygdrive/c/x. */
const SHELL_DRIVE = /^(?:\/cygdrive)?\/([a-z])(?:\/|$)/i;

/** `path.resolve` for a path that an agent gave to a tool or a shell. */
export function resolveToolPath(cwd: string, name = ""): string {
  if (process.platform !== "win32") return path.resolve(cwd, name);
  const withDrive = (given: string): string => given.replace(SHELL_DRIVE, (_, drive) => `${drive.toUpperCase()}:/`);
  return path.win32.resolve(withDrive(cwd), withDrive(name));
}
