import fs from "node:fs";
import path from "node:path";
import type { Moment } from "../agents/host.ts";
import { fileMoments, shellMoments } from "../agents/moments.ts";
import { DEFAULT_HOST } from "../agents/table.ts";
import { composePush, findMatches } from "../recall/push/push.ts";
import { type Call, currentProject, type Result, textOf, UsageError } from "./command.ts";

export async function run(call: Call<{ prompt?: string; file?: string; error?: string }>): Promise<Result> {
  const { prompt, file, error } = call.flags;
  if ([prompt, file, error].every((given) => given === undefined)) {
    throw new UsageError("Say what to recall for: give --prompt TEXT, --file PATH or --error TEXT.");
  }
  const project = currentProject(call);
  const { cwd } = call;
  const promptOf = (text: string): Moment[] =>
    DEFAULT_HOST.readPayload({ hook_event_name: "UserPromptSubmit", prompt: text, cwd }, project.env).moments;
  // A path may be typed from here or from the root.
  const fileOf = (name: string): Moment[] =>
    fileMoments([name], fs.existsSync(path.resolve(cwd, name)) ? cwd : project.root);
  const moments = [
    ...(prompt === undefined ? [] : promptOf(await textOf(call, [prompt]))),
    ...(file === undefined ? [] : fileOf(await textOf(call, [file]))),
    ...(error === undefined
      ? []
      : shellMoments({ command: "", output: await textOf(call, [error]), failed: true }, cwd)),
  ];
  if (!project.config.recall) call.warn("CWM_RECALL is 0, so pushes are turned off.");
  const { body, lines } = composePush(project, findMatches(project, moments), { prints: new Set(), pushedChars: 0 });
  return { value: { lines }, lines: body.length > 0 ? body : ["Nothing would be pushed."] };
}
