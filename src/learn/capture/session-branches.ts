// On which branch words were said. A hook reads git's files for it, as it cannot afford to start git.
import fs from "node:fs";
import path from "node:path";
import type { Message } from "../../agents/transcript.ts";
import { readIfThere } from "../../base/files.ts";
import { findCheckout } from "../../git/checkout.ts";
import type { BranchSeen, Session } from "./session-records.ts";

/** What is checked out now. Git rewrites HEAD only at a switch, so that file's date says since when. */
export function lookAtHead(root: string): Pick<Session, "branches" | "commit"> {
  const checkout = findCheckout(root);
  const file = checkout && path.join(checkout.gitDir, "HEAD");
  const head = file && readIfThere(file).trim();
  // A repository that keeps its refs in a reftable has this in place of a name.
  if (!head || head.endsWith("/.invalid")) return {};
  const [, ref, branch = ""] = /^ref: (refs\/heads\/(.+))$/.exec(head) ?? [];
  const commit = ref ? commitOf(checkout.commonDir, ref) : head;
  const branches = [{ branch, since: Math.floor(fs.statSync(file).mtimeMs) }];
  return { branches, commit: /^[0-9a-f]{40,64}$/.test(commit) ? commit : undefined };
}

function commitOf(commonDir: string, ref: string): string {
  const loose = readIfThere(path.join(commonDir, ref)).trim();
  if (loose) return loose;
  const packed = readIfThere(path.join(commonDir, "packed-refs"));
  const end = packed.indexOf(` ${ref}\n`);
  return end < 0 ? "" : packed.slice(packed.lastIndexOf("\n", end) + 1, end);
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
