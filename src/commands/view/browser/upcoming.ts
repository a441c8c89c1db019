// What has not happened yet: drafts that await review, and the next session's start.
import type { ViewDraft } from "../data.ts";
import { data, draftLink, el, entryLink, pageLink, withCommas } from "./dom.ts";

const LINE_KINDS: Record<string, string> = { "+": "ins", "-": "del", "@": "span.dim" };

export function drafts(shown: ViewDraft[]): Node[] {
  const hint = "Settle them with cwm review --accept or cwm review --reject.";
  return [
    el("h1", "Drafts"),
    el("p.dim", shown.length > 0 ? hint : "No drafts await review. cwm compile --pending makes them."),
    ...shown.map(draftCard),
  ];
}

function draftCard(draft: ViewDraft): HTMLElement {
  const page = data.pages.find(({ path }) => path === draft.path);
  const entries = data.entries.filter(({ id }) => draft.entries.includes(id));
  const lines = draft.diff.trimEnd().split("\n").slice(2);
  return el("section.draft", [
    el("h2.path", draftLink(draft)),
    el("p.dim", [
      ...(page ? ["Changes ", pageLink(page)] : ["A new article"]),
      entries.length > 0 && " · From ",
      ...withCommas(entries.map(entryLink)),
    ]),
    el(
      "pre.diff",
      lines.map((line) => el(LINE_KINDS[line.charAt(0)] ?? "span", line)),
    ),
  ]);
}

export function nextSession(): Node[] {
  const { text, limit, parts } = data.injection;
  const frame = { name: "frame", chars: text.length - parts.reduce((sum, { chars }) => sum + chars, 0) };
  const figure = (amount: number): string => amount.toLocaleString("en");
  const shares = [...parts, frame].map(({ name, chars }, place) => {
    const bar = el(`span.hue${place}`);
    bar.style.width = `${(100 * chars) / limit}%`;
    return { bar, key: el(`span.hue${place}`, `${name} ${figure(chars)}`) };
  });
  return [
    el("h1", "What the next session is given"),
    el("p", [
      el("strong", figure(text.length)),
      ` of the ${figure(limit)} characters that CWM_MAX_CONTEXT_CHARS allows.`,
    ]),
    el(
      "div.budget",
      shares.map(({ bar }) => bar),
      { "aria-hidden": "true" },
    ),
    el(
      "p.legend",
      shares.map(({ key }) => key),
    ),
    el("pre.injection", text),
  ];
}
