import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { folderId } from "../../src/agents/claude/folders.ts";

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
