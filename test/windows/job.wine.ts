// cwm as a Windows program, with the real claude.exe, for a user whose name has a space and Cyrillic, and no Git.
// Wine's PowerShell runs nothing. So the client is told to start what PowerShell would: the launcher, in cmd.
// test/hooks/shells.test.ts has the commands themselves, in PowerShell for Linux.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isRunning } from "../../src/base/process.ts";
import { listJobs } from "../../src/learn/capture/session-records.ts";
import { findProject } from "../../src/open-project.ts";
import { isLocked } from "../../src/project/lock.ts";
import { startApi } from "../support/api.ts";
import { findClient } from "../support/paths.ts";
import { API_KEY } from "../support/stand-in.ts";
import { DIST, readTree, run, until, writeFiles } from "../support/world.ts";

const CMD = process.env.ComSpec;
const asInGitBash = (file) => `/c${file.slice(2).replaceAll("\\", "/")}`;

async function createMachine(files = {}) {
  const home = fs.mkdtempSync(path.join(os.homedir(), "Дом "));
  const root = path.join(home, "мой shop");
  const launcher = path.join(home, ".claude", "hooks", "cwm-hook.cmd");
  const api = await startApi();
  onTestFinished(api.close);
  writeFiles(root, { "README.md": "# Shop\n", ...files });
  const { SystemRoot, ComSpec, PATHEXT, TEMP } = process.env;
  const env = {
    ...{ SystemRoot, ComSpec, PATHEXT, TEMP },
    USERPROFILE: home,
    PATH: [path.join(SystemRoot, "system32"), path.join(SystemRoot, "system32/WindowsPowerShell/v1.0")].join(";"),
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: api.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    CWM_COMPILE_AFTER_HOUR: "0",
  };
  const start = (program, args, options = {}) =>
    run(program, args, { cwd: root, ...options, env: { ...env, ...options.env } });
  async function cwm(args, options) {
    const { code, stdout, stderr } = await start(process.execPath, [path.join(DIST, "cwm.cjs"), ...args], options);
    expect(code, stderr + stdout).toBe(0);
    return stdout;
  }
  return { home, root, launcher, api, env, start, cwm };
}

function withoutPowerShell({ root, launcher }) {
  const settings = JSON.parse(fs.readFileSync(path.join(root, ".claude/settings.local.json"), "utf8"));
  for (const hook of Object.values(settings.hooks).flatMap((groups) => groups.flatMap(({ hooks }) => hooks))) {
    const [, args] = /` ([^`]*);exit 0$/.exec(hook.command);
    // A hook knows its project, and its fellow hooks, by their commands in this file.
    hook.statusMessage = hook.command;
    Object.assign(hook, { command: CMD, args: ["/d", "/c", launcher, ...args.split(" ")], timeout: 120 });
  }
  writeFiles(root, { ".claude/settings.json": "{}", ".claude/settings.local.json": JSON.stringify(settings) });
}

test("the home has a space and Cyrillic in its name", () => {
  expect(os.homedir()).toBe("C:\\users\\Имя Фамилия");
});

test("what one session learns is logged, compiled and given to the next, with the client that init found", async () => {
  const machine = await createMachine();
  const { root, env, api, start, cwm } = machine;
  await cwm(["init"], { env: { PATH: `${env.PATH};${path.dirname(findClient())}` } });
  withoutPowerShell(machine);

  const session = await start(findClient(), ["-p", "FACT: возвраты never retry"]);
  expect(session).toMatchObject({ code: 0, stdout: "Understood.\n", stderr: "" });
  const project = findProject(root, env);
  const articleOf = () => readTree(path.join(root, "knowledge"))["concepts/facts.md"];
  await until(articleOf, "the article");
  await until(() => listJobs(project).length === 0 && !isLocked(project, "worker"), "the worker");
  expect(articleOf()).toContain("возвраты never retry");

  await start(findClient(), ["-p", "Hello"], { env: { CWM_CAPTURE: "0" } });
  expect(api.of("chat").at(-1).text).toContain("возвраты never retry");
});

test("a line is pushed for a path as Git Bash spells it, and for an error in the PowerShell tool", async () => {
  const lines =
    "- Never retry in `src/refund.ts` (FILE-LINE).\n- A second build runs (ERROR-LINE). Symptom: `ERR_ZEBRA_LOCKED`.\n";
  const files = {
    "src/refund.ts": "export const zebraLock = 'ERR_ZEBRA_LOCKED';\n",
    "knowledge/concepts/traps.md": `# Traps\n\n${lines}`,
  };
  const { root, launcher, start, cwm } = await createMachine(files);
  await cwm(["init"]);
  const pushed = async (call) => {
    const input = JSON.stringify({ hook_event_name: "PostToolUse", session_id: call.tool_name, cwd: root, ...call });
    return (await start(CMD, ["/d", "/c", launcher, "moment"], { input })).stdout;
  };
  const file = asInGitBash(path.join(root, "src", "refund.ts"));
  expect(await pushed({ tool_name: "Bash", tool_input: { command: `cat '${file}'` } })).toContain("FILE-LINE");
  const error = "Exit code 1\nError: ERR_ZEBRA_LOCKED in zebraLock";
  expect(await pushed({ tool_name: "PowerShell", tool_input: { command: "npm test" }, error })).toContain("ERROR-LINE");
});

test("a guard stops a call in either shell tool, however the path is spelt", async () => {
  const rules = "- Generated. Never: edit `schema/`.\r\n- Shared. Never: run `git push -f`.\r\n";
  const { root, launcher, start, cwm } = await createMachine({ "knowledge/rules.md": rules, "schema/a.sql": "" });
  await cwm(["init"]);
  const file = path.join(root, "schema", "a.sql");
  const calls = [
    ["Write", { file_path: file }, true],
    ["Write", { file_path: file.toLowerCase() }, true],
    ["Bash", { command: `rm '${asInGitBash(file)}'` }, true],
    ["PowerShell", { command: "Remove-Item .\\schema\\a.sql" }, true],
    ["PowerShell", { command: "git.exe push -f" }, true],
    ["PowerShell", { command: "Get-Content .\\schema\\a.sql" }, false],
  ];
  for (const [tool_name, tool_input, isStopped] of calls) {
    const input = JSON.stringify({ hook_event_name: "PreToolUse", session_id: "s1", cwd: root, tool_name, tool_input });
    const { stdout } = await start(CMD, ["/d", "/c", launcher, "guard"], { input });
    expect.soft(stdout.includes('"deny"'), JSON.stringify(tool_input)).toBe(isStopped);
  }
});

test("a note is compiled into an article with CRLF, is found, and is forgotten to the byte", async () => {
  const article = "# Facts\r\n\r\n## Known\r\n\r\n- Orders are kept.\r\n";
  const files = { "knowledge/concepts/facts.md": article, "src/refund.ts": "" };
  const { root, cwm } = await createMachine(files);
  const json = async (command, ...args) =>
    JSON.parse(await cwm([command, "--json", ...args], { env: { CWM_CLAUDE_BIN: findClient() } }));
  const read = () => fs.readFileSync(path.join(root, "knowledge/concepts/facts.md"), "utf8");
  await cwm(["init"]);
  const { id } = await json("note", "Never retry in `src/refund.ts`.");
  await json("compile");
  expect(read()).toMatch(/^- Never retry .*\(\.\.\/\.\.\/daily\/[^\\]*\)\r$/m);
  expect(await cwm(["search", "retry"])).toContain("knowledge/concepts/facts.md");
  expect(await cwm(["why", "src\\refund.ts"])).toContain("Never retry");
  await json("lint", "--structural-only");
  await json("forget", id);
  expect(read()).toBe(article);
});

test("cwm runs from cmd once its folder is on PATH, and changes a name's case", async () => {
  const { home, root, env, start, cwm } = await createMachine({ "knowledge/concepts/DB.md": "# DB\n" });
  const folder = path.join(home, ".claude", "memory-scripts");
  expect(await cwm(["init"])).toContain(`';${folder}'`);
  const inCmd = (...args) => start(CMD, ["/d", "/c", "cwm", ...args], { env: { PATH: `${env.PATH};${folder}` } });
  const names = () => fs.readdirSync(path.join(root, "knowledge/concepts"));
  await inCmd("mv", "concepts/DB", "concepts/db");
  expect(names()).toEqual(["db.md"]);
  await inCmd("undo");
  expect(names()).toEqual(["DB.md"]);
  expect((await inCmd("mv", "DB", "aux")).code).toBe(1);
});

test("the allow rule for PowerShell names a command that runs the engine, wherever that is", async () => {
  const { home, root, start, cwm } = await createMachine();
  const CWM_SCRIPTS_DIR = path.join(home, "мой engine");
  await cwm(["init"], { env: { CWM_SCRIPTS_DIR } });
  const settings = () => readTree(root)[".claude/settings.local.json"];
  const [, engine] = /"PowerShell\(node '(.*)' search:\*\)"/.exec(settings());
  expect((await start(process.execPath, [engine, "note", "Refunds & returns"])).code).toBe(0);
  expect(await cwm(["log"], { env: { CWM_SCRIPTS_DIR } })).toContain("Refunds & returns");
  expect(fs.existsSync(path.join(home, ".claude/memory-scripts"))).toBe(false);

  fs.appendFileSync(path.join(root, ".claude/settings.local.json"), "\n");
  await cwm(["uninstall"], { env: { CWM_SCRIPTS_DIR } });
  expect(settings()).toBeUndefined();
});

test("where Node has gone, the launcher takes the one on PATH, or tells the user", async () => {
  const { launcher, env, start, cwm } = await createMachine({ "knowledge/index.md": "INDEX-MARK" });
  await cwm(["init"]);
  fs.writeFileSync(
    launcher,
    fs.readFileSync(launcher, "utf8").replace(/^set "node=.*/m, 'set "node=C:\\gone\\node.exe"'),
  );
  const started = (PATH) => start(CMD, ["/d", "/c", launcher, "start", "--part", "1"], { input: "{}", env: { PATH } });
  expect((await started(`${env.PATH};${path.dirname(process.execPath)}`)).stdout).toContain("INDEX-MARK");
  expect(JSON.parse((await started(env.PATH)).stdout).systemMessage).toContain("Node 20 or later was not found");
});

test("a client behind a .cmd shim answers, and ends when cwm is killed", async () => {
  const { home, api, start, cwm } = await createMachine({ "knowledge/concepts/a.md": "Refunds never retry.\n" });
  const pidFile = path.join(home, "pid");
  writeFiles(home, {
    "claude.cmd": `@"${findClient()}" %*\r\n`,
    "hangs.cmd": `@"${process.execPath}" "%~dp0hangs.cjs"\r\n`,
    "hangs.cjs": `require("fs").writeFileSync(${JSON.stringify(pidFile)}, String(process.pid)); setTimeout(() => {}, 3e5);`,
  });
  await cwm(["init"]);
  await cwm(["note", "The bank pays twice."]);
  await cwm(["compile"], { env: { CWM_CLAUDE_BIN: path.join(home, "claude.cmd") } });
  expect(api.of("compile")).toHaveLength(1);

  await cwm(["note", "The bank is slow."]);
  let child;
  const options = { env: { CWM_CLAUDE_BIN: path.join(home, "hangs.cmd") }, onSpawn: (given) => (child = given) };
  const ended = start(process.execPath, [path.join(DIST, "cwm.cjs"), "compile"], options);
  await until(() => fs.existsSync(pidFile) && fs.readFileSync(pidFile, "utf8"), "the client");
  const pid = Number(fs.readFileSync(pidFile, "utf8"));
  expect(isRunning(pid)).toBe(true);
  child.kill("SIGKILL");
  await ended;
  await until(() => !isRunning(pid), "the client's end");
});
