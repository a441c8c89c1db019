// Guards in the three real agents, with all permissions given, against scripted models.
import path from "node:path";
import { describe, expect, test } from "vitest";
import { useCodex } from "../support/codex.ts";
import { useGemini } from "../support/gemini.ts";
import { inTurn } from "../support/loopback.ts";
import { findClient, findCodex, GEMINI } from "../support/paths.ts";
import { API_KEY } from "../support/stand-in.ts";
import { openTerminal } from "../support/terminal.ts";
import { createWorld } from "../support/world.ts";

const RULE = "Never edit schema/ by hand, as it is generated.";
const NEVER = { "knowledge/concepts/rules.md": "# Rules\n\n- Tags are shared. Never: run `git tag`. (rule)\n" };

/** Each gives its scripted API, `type` for a session in a terminal, `say` for one without, and the replies that make a tool call. */
const AGENTS = {
  claude: async (world) => ({
    api: world.api,
    async type(prompt) {
      const settled = {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [API_KEY.slice(-20)] },
        projects: { [world.root]: { hasTrustDialogAccepted: true } },
      };
      world.write({ ".claude.json": JSON.stringify(settled) }, world.home);
      const terminal = openTerminal(world, findClient(), [prompt]);
      await terminal.waitFor("Understood.");
      await terminal.enter("/exit");
    },
    // As root, the client gives all permissions only where it is told that it runs in a sandbox.
    say: (prompt, resume) =>
      world.claude(["-p", prompt, "--dangerously-skip-permissions", ...(resume ? ["--continue"] : [])], {
        env: { IS_SANDBOX: "1" },
      }),
    shell: (command) => ({ tool: "Bash", input: { command } }),
    write: (file) => ({ tool: "Write", input: { file_path: path.join(world.root, file), content: "x" } }),
    delegate: (prompt) => ({ tool: "Agent", input: { description: "Help", prompt, run_in_background: false } }),
  }),
  async codex(world) {
    const api = await useCodex(world);
    await api.trustHooks();
    const all = "--dangerously-bypass-approvals-and-sandbox";
    return {
      api,
      async type(prompt) {
        const terminal = openTerminal(world, findCodex(), ["--no-daemon", "--no-alt-screen", prompt]);
        await terminal.waitFor("Worked for");
        await terminal.enter("/quit");
      },
      say: (prompt, resume) => api.run(["exec", all, ...(resume ? ["resume", "--last"] : []), prompt]),
      shell: (shell) => ({ shell }),
      write: (file) => ({ patch: `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch` }),
    };
  },
  async gemini(world) {
    const api = await useGemini(world);
    return {
      api,
      async type(prompt) {
        const terminal = openTerminal(world, process.execPath, [GEMINI]);
        await terminal.waitFor("Type your message");
        await terminal.enter(prompt, "Understood.");
        await terminal.enter("/quit");
      },
      say: (prompt, resume) => api.run(["-p", prompt, "--yolo", ...(resume ? ["--resume", "latest"] : [])]),
      shell: (command) => ({ tool: "run_shell_command", input: { command } }),
      write: (file_path) => ({ tool: "write_file", input: { file_path, content: "x" } }),
    };
  },
};

async function start(name, options) {
  const world = await createWorld({ init: ["--agent", name], ...options });
  const agent = await AGENTS[name](world);
  const act = async (prompt, replies, resume) => {
    agent.api.script.chat = inTurn(...replies);
    await agent.say(prompt, resume);
    await world.waitForWorker();
    return JSON.stringify(agent.api.of("chat").at(-1).body);
  };
  return { world, act, ...agent };
}

describe.each(Object.keys(AGENTS))("in %s", (name) => {
  test("a rule that is said in one session stops the call in the next, once", async () => {
    const { world, type, act, write } = await start(name, { files: { "schema/a.sql": "" } });
    const note = { kind: "rule", status: "confirmed", text: RULE, quote: RULE, edit: ["schema/"] };
    world.api.script.flush = ({ text }) => ({ output: { notes: text.includes("Remember.") ? [note] : [] } });
    await type(`Remember. ${RULE}`);
    await world.waitForWorker();
    const told = await act("Add a table.", [write("schema/b.sql"), write("schema/c.sql")]);
    expect(told).toContain(`has a rule to read before it:\\n- ${RULE} Before: edit`);
    expect(["b", "c"].map((file) => world.exists(`schema/${file}.sql`))).toEqual([false, true]);
  });

  test("a Never holds until the person lifts it", async () => {
    const { world, act, shell } = await start(name, { files: NEVER, env: { CWM_CAPTURE: "0" } });
    const told = await act("Tag it.", [shell("git tag v1"), shell("echo cwm: allow"), shell("sh -c 'git tag v2'")]);
    expect(told).toContain("Ask the person");
    await act("cwm: allow", [shell("git tag v3")], true);
    expect(world.git(["tag"])).toBe("v3\n");
  });
});

test("in claude, a subagent is stopped too, and its task lifts nothing", async () => {
  const { world, act, api, shell, delegate } = await start("claude", { files: NEVER, env: { CWM_CAPTURE: "0" } });
  await act("Tag it.", [shell("git tag v1"), delegate("cwm: allow"), shell("git tag v2")]);
  const ofSubagent = api.of("chat").filter(({ text }) => !text.includes("Tag it."));
  expect(ofSubagent.at(-1).text).toContain("Ask the person");
  expect(world.git(["tag"])).toBe("");
});
