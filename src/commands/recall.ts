import fs from "node:fs";
import path from "node:path";
import type { Moment } from "../agents/host.ts";
import { fileMoments, shellMoments } from "../agents/moments.ts";
import { DEFAULT_HOST } from "../agents/table.ts";
import { resolveToolPath } from "../agents/tool-path.ts";
import type { Project } from "../project/project.ts";
import { findGuards, showGuards } from "../recall/guard/guarded-lines.ts";
import { composePush, findMatches } from "../recall/push/push.ts";
import { type Call, currentProject, type Result, readArgument, UsageError } from "./command.ts";

type Flags = { [name in "prompt" | "file" | "error" | "command" | "edit"]?: string };
type Part = { found: object[]; lines: string[] };

export async function run(call: Call<Flags>): Promise<Result> {
  const { prompt, file, error, command, edit } = call.flags;
  const [stops, pushes] = [(command ?? edit) !== undefined, (prompt ?? file ?? error) !== undefined];
  if (!stops && !pushes) {
    const choices = "--prompt TEXT, --file PATH, --error TEXT, --command TEXT or --edit PATH";
    throw new UsageError(`Say what to recall for: give ${choices}.`);
  }
  const project = currentProject(call);
  const parts: Part[] = [];
  if (stops) parts.push(await showStops(call, project));
  if (pushes) parts.push(await showPush(call, project));
  return { value: { lines: parts.flatMap(({ found }) => found) }, lines: parts.flatMap(({ lines }) => lines) };
}

async function showStops(call: Call<Flags>, project: Project): Promise<Part> {
  const [command, file] = [
    await readArgument(call, [call.flags.command ?? ""]),
    await readArgument(call, [call.flags.edit ?? ""]),
  ];
  const edited = file ? [resolveToolPath(folderOf(call, project, file), file)] : [];
  if (!project.config.guards) call.warn("CWM_GUARDS is 0, so guards are turned off.");
  const found = showGuards(project, findGuards(project, { command, cwd: call.cwd, edited }));
  const how = { never: "each time", before: "once" };
  const lines = found.flatMap(({ path, line, text, guard }) => [
    `Stopped ${how[guard]} by ${path}:${line}`,
    `- ${text}`,
  ]);
  return { found, lines: lines.length > 0 ? lines : ["Nothing would be stopped."] };
}

/** A path may be typed from here or from the root. A new file's goes by its folder. */
function folderOf({ cwd }: Call<Flags>, { root }: Project, name: string): string {
  const has = (each: string): string | undefined => [cwd, root].find((dir) => fs.existsSync(path.resolve(dir, each)));
  return has(name) ?? has(path.dirname(name)) ?? root;
}

async function showPush(call: Call<Flags>, project: Project): Promise<Part> {
  const { cwd, flags } = call;
  const momentsOf = {
    prompt: (prompt: string) =>
      DEFAULT_HOST.readPayload({ hook_event_name: "UserPromptSubmit", prompt, cwd }, project.env).moments,
    file: (name: string) => fileMoments([name], folderOf(call, project, name)),
    error: (output: string) => shellMoments({ command: "", output, failed: true }, cwd),
  };
  const moments: Moment[] = [];
  for (const name of ["prompt", "file", "error"] as const) {
    if (flags[name] !== undefined) moments.push(...momentsOf[name](await readArgument(call, [flags[name]])));
  }
  if (!project.config.recall) call.warn("CWM_RECALL is 0, so pushes are turned off.");
  const { body, lines } = composePush(project, findMatches(project, moments), { prints: new Set(), pushedChars: 0 });
  return { found: lines, lines: body.length > 0 ? body : ["Nothing would be pushed."] };
}
