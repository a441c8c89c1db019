// What has not happened yet: drafts that await review, and the next session's start.
import { data, el } from "./dom.ts";

const LINE_KINDS: Record<string, string> = { "+": "ins", "-": "del", "@": "span.dim" };

export function drafts(): Node[] {
  const hint = "Settle them with cwm review --accept or cwm review --reject.";
  return [
    el("h1", "Drafts"),
    el("p.dim", data.drafts.length > 0 ? hint : "No drafts await review. cwm compile --pending makes them."),
    ...data.drafts.flatMap(({ path, diff }) => {
      const lines = diff.trimEnd().split("\n").slice(2);
      const shown = lines.map((line) => el(LINE_KINDS[line.charAt(0)] ?? "span", line));
      return [el("h2.path", path), el("pre.diff", shown)];
    }),
  ];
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
    el("p", [el("strong", figure(text.length)), ` of the ${figure(limit)} characters that Claude Code allows a hook.`]),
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
