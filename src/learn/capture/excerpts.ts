// Turns the messages of a transcript into excerpts: private spans out, secrets out, then cut to size.
import path from "node:path";
import type { Message } from "../../agents/claude/dialogue.ts";
import { isInside, relativePath } from "../../base/files.ts";
import { dropPrivate } from "../../base/redact/private.ts";
import { redactAll } from "../../base/redact/redact.ts";
import { stripControls } from "../../base/text.ts";
import { HOUR_MS, localDate } from "../../base/time.ts";

const MAX_EXCERPT_CHARS = 60_000;
/** What a message's frame adds to the request. */
const FRAME_CHARS = 50;
/** A pause this long, across midnight, starts a new excerpt, so that each day's work is filed under that day. */
const NIGHT_MS = 4 * HOUR_MS;
const BINARY = "[binary data]";

/** A message that counts towards CWM_MIN_TURNS_*. */
export function isTurn({ role }: Pick<Message, "role">): boolean {
  return role === "user" || role === "assistant" || role === "plan";
}

/** `roots` are the folders that an edited file's path may be given from; edits outside them are left out. */
export async function cleanMessages(messages: Message[], roots: string[]): Promise<Message[]> {
  const texts = messages.map(({ role, text, cwd }, index) => {
    if (role !== "edit") return withoutBinary(dropPrivate(stripControls(text)));
    const file = path.resolve(cwd, text);
    const root = roots.find((dir) => isInside(dir, file));
    return root && text !== messages[index - 1]?.text ? relativePath(root, file) : "";
  });
  // Redaction comes before splitting, which could cut a secret in two.
  const redacted = await redactAll(texts);
  return messages.flatMap(({ id, role, at, cwd }, index) =>
    split(redacted[index]?.trim() ?? "").map((text, n) => ({ id: n > 0 ? `${id}+${n}` : id, role, text, at, cwd })),
  );
}

function withoutBinary(text: string): string {
  const bare = text.replace(/;base64,[\w+/=]{200,}/g, BINARY);
  return bare.length < 4000 ? bare : bare.replace(/(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{4000,}/g, BINARY);
}

/** In pieces that each fit an excerpt, cut between words where there are any. */
function split(text: string): string[] {
  const room = MAX_EXCERPT_CHARS - FRAME_CHARS;
  const pieces: string[] = [];
  let rest = text;
  while (rest.length > room) {
    const gap = Math.max(rest.lastIndexOf("\n", room), rest.lastIndexOf(" ", room));
    const whole = /[\udc00-\udfff]/.test(rest.charAt(room)) ? room - 1 : room;
    const end = gap > room / 2 ? gap : whole;
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return rest === "" ? pieces : [...pieces, rest];
}

/**
 * Leaves out the stretches that the logs already hold, given as first message's id to last one's. This is what
 * keeps anything from being written twice after the state is lost.
 */
export function withoutLogged(messages: Message[], logged: Map<string, string>): Message[] {
  let skipThrough = -1;
  return messages.filter(({ id }, index) => {
    const until = logged.get(id);
    if (until)
      skipThrough = Math.max(
        skipThrough,
        messages.findIndex((message) => message.id === until),
      );
    return index > skipThrough;
  });
}

/** The logged stretches that span several messages, by the ids that those have before they are split. */
export function reachOf(logged: Map<string, string>): Map<string, string> {
  const whole = (id: string): string => id.replace(/\+\d+$/, "");
  return new Map(
    [...logged].flatMap(([from, until]) => (whole(from) === whole(until) ? [] : [[whole(from), whole(until)]])),
  );
}

export function groupMessages(messages: Message[]): Message[][] {
  const groups: Message[][] = [];
  let room = 0;
  for (const [index, message] of messages.entries()) {
    const before = messages[index - 1]?.at ?? message.at;
    const overnight = message.at - before > NIGHT_MS && localDate(new Date(before)) !== localDate(new Date(message.at));
    room -= message.text.length + FRAME_CHARS;
    if (room < 0 || overnight) {
      groups.push([]);
      room = MAX_EXCERPT_CHARS - message.text.length - FRAME_CHARS;
    }
    groups.at(-1)?.push(message);
  }
  return groups.filter((group) => group.some(({ role }) => role !== "edit" && role !== "command"));
}
