// What `init` tells the user: what it did, what they should know, and where to start.

import { isInside, relativePath } from "../../base/files.ts";
import { count } from "../../base/text.ts";
import { commandFor, shellQuote } from "../../project/command.ts";
import type { Project } from "../../project/project.ts";
import { type Line, styled } from "../output.ts";
import { listCommands } from "./commands.ts";
import { hostsNamed, type Installed } from "./init.ts";
import { LAYOUT, WRITE_TO } from "./settings/installs.ts";
import type { ProjectSurvey } from "./survey.ts";

const REASONS: Record<string, string> = {
  [WRITE_TO]: "what cwm learns goes to a branch of yours, never into the work tree, and cwm share proposes it",
  [LAYOUT]: "one file for each entry merges cleanly with a teammate's",
  CWM_DAILY_DIR: "the logs go there",
};

export function describeInit(project: Project, report: Installed & ProjectSurvey, cwd: string): Line[] {
  const titles = report.agents.map((name) => hostsNamed([name])[0]?.title ?? "AGENTS.md");
  return [
    [styled("bold", `cwm is set up in ${project.root}, for ${titles.join(", ")}`)],
    ...describeWrites(project, report).map((line) => `  ${line}`),
    ...report.notices.flatMap((notice) => ["", notice]),
    "",
    `To call cwm from a terminal, run ${commandFor(project)}, or add this to your shell's profile:`,
    `  export PATH=${shellQuote(project.scriptsDir)}:"$PATH"`,
    "",
    [styled("bold", "Next")],
    ...nextSteps(project, report).map((step, index) => `  ${index + 1}. ${step}`),
    "",
    [styled("bold", "Found")],
    ...describeFound(project, report, cwd).map((line) => `  ${line}`),
  ];
}

function describeWrites(project: Project, installed: Installed): string[] {
  const commands = hostsNamed(installed.agents).map((host) => {
    const names = listCommands(project.env, host).map(({ name }) => host.commandPrefix + name);
    return `${host.title} has the commands ${names.join(", ")}`;
  });
  const wrote = installed.project.map((file) => `wrote ${relativePath(project.root, file)}`);
  return [
    ...(installed.engine.length > 0
      ? [`installed the engine (${project.scriptsDir}) and its launchers`, ...commands]
      : ["the engine is up to date"]),
    ...installed.keptCommands.map(
      (file) => `left your own ${file} as it is; to get ours, rename it and run init again`,
    ),
    ...(wrote.length > 0 ? wrote : ["the project needed no change"]),
    ...Object.entries(installed.variables).map(([name, value]) => `set ${name}=${value}: ${REASONS[name]}`),
  ];
}

function nextSteps(project: Project, { agents, toCommit, held }: Installed & ProjectSurvey): string[] {
  const hosts = hostsNamed(agents);
  const steps = [
    ...hosts.map(({ trustStep }) => trustStep),
    `Write what the code cannot tell in ${relativePath(project.root, project.knowledgeDir)}/index.md.`,
    toCommit.length > 0 && `Commit what the team shares: git add ${toCommit.map(shellQuote).join(" ")}`,
    hosts.length > 0 &&
      'Work as usual. What a session learns is logged when it ends, unless you type "cwm: off the record" in it.',
    held > 0 &&
      `Older logs hold ${count(held, "section")}, which wait for you: cwm compile works them in, and cwm compile --mark-done leaves them be.`,
  ];
  return steps.filter((step) => typeof step === "string");
}

function describeFound(project: Project, { importable, commits, documents }: ProjectSurvey, cwd: string): string[] {
  const isThere = isInside(project.root, cwd);
  const firstDocument = relativePath(isThere ? cwd : project.root, `${project.root}/${documents[0]}`);
  const sources = [
    { size: importable, what: count(importable, "past session"), command: "cwm import" },
    { size: commits, what: `${count(commits, "commit")} with a reason in the message`, command: "cwm import --git" },
    {
      size: documents.length,
      what: count(documents.length, "design document"),
      command: `cwm import ${shellQuote(firstDocument)}`,
    },
  ].filter(({ size }) => size > 0);
  const [best] = sources;
  if (!best) return ["There are no past sessions, reasons in the history or design documents to start from."];
  return [
    `${sources.map(({ what }) => what).join(", ")} could be imported.`,
    `To start from that, run this${isThere ? "" : " in the project"}. With --dry-run it only says what it would cost.`,
    `  ${best.command}`,
  ];
}
