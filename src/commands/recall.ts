import fs from "node:fs";
import path from "node:path";
import type { Moment } from "../agents/host.ts";
import { fileMoments, shellMoments } from "../agents/moments.ts";
import { DEFAULT_HOST } from "../agents/table.ts";
import { resolveToolPath } from "../agents/tool-path.ts";
import type { Project } from "../project/project.ts";
import { findGuards, showGuards } from "../recall/guard/guarded-lines.ts";
import { composePush, findMatches } from "../recall/push/push.ts";
import { type Call, currentProject, type Result, textOf, UsageError } from "./command.ts";

type Flags = { [name in "prompt" | "file" | "error" | "command" | "edit"]?: string };

export async function run(call: Call<Flags>): Promise<Result> {
  const { prompt, file, error, command, edit } = call.flags;
  const parts = [
    ...((command ?? edit) === undefined ? [] : [await showStops(call)]),
    ...((prompt ?? file ?? error) === undefined ? [] : [await showPush(call)]),
  ];
  if (parts.length === 0) {
    throw new UsageError(
      "Say what to recall for: give --prompt TEXT, --file PATH, --error TEXT, --command TEXT or --edit PATH.",
    );
  }
  return { value: { lines: parts.flatMap(({ found }) => found) }, lines: parts.flatMap(({ lines }) => lines) };
}

type Part = { found: object[]; lines: string[] };

async function showStops(call: Call<Flags>): Promise<Part> {
  const project = currentProject(call);
  const [command, file] = [await textOf(call, [call.flags.command ?? ""]), await textOf(call, [call.flags.edit ?? ""])];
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

async function showPush(call: Call<Flags>): Promise<Part> {
  const { prompt, file, error } = call.flags;
  const project = currentProject(call);
  const { cwd } = call;
  const promptOf = (text: string): Moment[] =>
    DEFAULT_HOST.readPayload({ hook_event_name: "UserPromptSubmit", prompt: text, cwd }, project.env).moments;
  const fileOf = (name: string): Moment[] => fileMoments([name], folderOf(call, project, name));
  const moments = [
    ...(prompt === undefined ? [] : promptOf(await textOf(call, [prompt]))),
    ...(file === undefined ? [] : fileOf(await textOf(call, [file]))),
    ...(error === undefined
      ? []
      : shellMoments({ command: "", output: await textOf(call, [error]), failed: true }, cwd)),
  ];
  if (!project.config.recall) call.warn("CWM_RECALL is 0, so pushes are turned off.");
  const { body, lines } = composePush(project, findMatches(project, moments), { prints: new Set(), pushedChars: 0 });
  return { found: lines, lines: body.length > 0 ? body : ["Nothing would be pushed."] };
}
