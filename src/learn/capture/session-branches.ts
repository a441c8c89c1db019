// On which branch words were said.
import type { Message } from "../../agents/transcript.ts";
import { readHead } from "../../git/head.ts";
import { GitError, type GitPlace } from "../../git/run.ts";
import type { BranchSeen, Session } from "./session-records.ts";

/** What is checked out now. Where git fails the session is still recorded, and the worker reports git's reason. */
export function lookAtHead(place: GitPlace): Pick<Session, "branches" | "commit"> {
  try {
    const head = readHead(place);
    return head ? { branches: [{ branch: head.branch ?? "", since: head.since }], commit: head.commit } : {};
  } catch (error) {
    if (error instanceof GitError) return {};
    throw error;
  }
}

/** Gives each message that names no branch the one last checked out before it; failing that, the first that was seen. */
export function withBranches(messages: Message[], seen: BranchSeen[]): Message[] {
  const inOrder = seen.toSorted((a, b) => a.since - b.since);
  return messages.map((message) => {
    if (message.branch !== undefined) return message;
    const { branch = "" } = inOrder.findLast(({ since }) => since <= message.at) ?? inOrder[0] ?? {};
    return { ...message, branch };
  });
}
