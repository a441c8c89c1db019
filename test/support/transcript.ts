import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { folderId } from "../../src/agents/claude/settings.ts";

export const userLine = (content, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
export const assistantLine = (content, more = {}) => ({
  type: "assistant",
  message: { role: "assistant", content: typeof content === "string" ? [{ type: "text", text: content }] : content },
  ...more,
});

/** A transcript where the client would keep it, that a test can add to. Each text is one exchange. */
export function createSession(world, texts = [], { cwd = world.root, at = undefined, id = randomUUID() } = {}) {
  const file = path.join(world.home, ".claude/projects", folderId(cwd), `${id}.jsonl`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const session = {
    id,
    file,
    payload: { session_id: id, transcript_path: file, cwd },
    add(...lines) {
      const common = () => ({
        parentUuid: null,
        uuid: randomUUID(),
        sessionId: id,
        cwd,
        timestamp: at ?? new Date().toISOString(),
      });
      fs.appendFileSync(file, lines.map((line) => `${JSON.stringify({ ...common(), ...line })}\n`).join(""));
      return session;
    },
    say: (...more) => session.add(...more.flatMap((text) => [userLine(text), assistantLine("Understood.")])),
  };
  return session.say(...texts);
}

export const toJsonl = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** Gives each line a uuid and the one before it as its parent, as the client does, unless it names its own. */
export function chain(lines, prefix = "u") {
  const uuids = lines.map((line, n) => line.uuid ?? `${prefix}${n}`);
  return lines.map((line, n) => ({ parentUuid: uuids[n - 1] ?? null, ...line, uuid: uuids[n] }));
}

export const codexItem = (item) => ({ type: "event_msg", payload: { type: "item_completed", item } });
export const codexPrompt = (text, more = {}) =>
  codexItem({ type: "UserMessage", id: randomUUID(), content: [{ type: "text", text }], ...more });
export const codexReply = (text) => codexItem({ type: "AgentMessage", id: "msg_1", content: [{ type: "Text", text }] });

/** A Codex session where the client would keep it. `editFrom` goes on in a new file, from the line of that ordinal. */
export function createCodexSession({ home, root }, meta = {}) {
  const id = randomUUID();
  let files = 0;
  let ordinal = 0;
  const session = {
    id,
    add(...lines) {
      const stamped = lines.map((line) => ({ timestamp: new Date().toISOString(), ordinal: ordinal++, ...line }));
      fs.appendFileSync(session.file, toJsonl(stamped));
      return session;
    },
    say: (...texts) => session.add(...texts.flatMap((text) => [codexPrompt(text), codexReply("Understood.")])),
    editFrom(from) {
      const name = `rollout-2026-03-01T10-00-00-${id}${files > 0 ? `_${String(files).padStart(36, "0")}` : ""}.jsonl`;
      session.file = path.join(home, ".codex/sessions/2026/03", String(10 + files++), name);
      fs.mkdirSync(path.dirname(session.file), { recursive: true });
      ordinal = from;
      const history_base = from > 0 ? { thread_id: id, end_ordinal_exclusive: from } : undefined;
      const history = { history_mode: "paginated", history_base };
      const payload = { id, cwd: root, source: "cli", timestamp: new Date().toISOString(), ...history, ...meta };
      return session.add({ type: "session_meta", payload });
    },
  };
  return session.editFrom(0);
}

export const geminiPrompt = (text, more = {}) => ({ id: randomUUID(), type: "user", content: [{ text }], ...more });
export const geminiReply = (content, more = {}) => ({ id: randomUUID(), type: "gemini", content, model: "m", ...more });

/** A Gemini session where the client would keep it. A person's is in the input history too. */
export function createGeminiSession({ home, root }, { id = randomUUID(), typed = true, minute = "00" } = {}) {
  const folder = path.join(home, ".gemini/tmp", path.basename(root));
  const file = path.join(folder, "chats", `session-2026-03-01T10-${minute}-${id.slice(0, 8)}.jsonl`);
  const startTime = new Date().toISOString();
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(path.join(folder, ".project_root"), root);
  if (typed)
    fs.writeFileSync(path.join(folder, "logs.json"), JSON.stringify([{ sessionId: id, timestamp: startTime }]));
  const session = {
    id,
    file,
    add(...lines) {
      fs.appendFileSync(file, toJsonl(lines.map((line) => ({ timestamp: new Date().toISOString(), ...line }))));
      return session;
    },
    say: (...texts) => session.add(...texts.flatMap((text) => [geminiPrompt(text), geminiReply("Understood.")])),
  };
  return session.add({ sessionId: id, projectHash: "0", startTime, kind: "main" });
}
