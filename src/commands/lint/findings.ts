// Lint's findings for a five-minute triage, and as annotations for GitHub Actions.

import path from "node:path";
import { groupBy } from "../../base/lists.ts";
import { count } from "../../base/text.ts";
import { type Line, styled } from "../output.ts";
import type { Finding } from "./lint.ts";

const COLOURS = { error: "red", warning: "yellow", notice: "dim" } as const;
const SHOWN = { error: 30, warning: 15, notice: 3 };
const MAX_OTHER_PLACES = 2;

const placeOf = (finding: Finding): string => `${finding.path}:${finding.line}`;

/** By rule. Unless `all`, findings with one message share a line, and a long list is cut. */
export function showFindings(findings: Finding[], all: boolean): Line[] {
  return [...groupBy(findings, ({ rule }) => rule).values()].flatMap((group): Line[] => {
    const [{ rule, severity }] = group;
    const rows = [...groupBy(group, (finding) => (all ? placeOf(finding) : "") + finding.message).values()];
    const hidden = all ? [] : rows.splice(SHOWN[severity]).flat();
    return [
      [styled("bold", rule), styled(COLOURS[severity], ` ${count(group.length, severity)}`)],
      ...rows.map(([first, ...others]): Line => {
        const more = others.length > MAX_OTHER_PLACES ? ` and ${others.length - MAX_OTHER_PLACES} more` : "";
        const also =
          others.length > 0 ? ` Also ${others.slice(0, MAX_OTHER_PLACES).map(placeOf).join(", ")}${more}` : "";
        return [styled("cyan", `  ${placeOf(first)}`), ` ${first.message}`, styled("dim", also)];
      }),
      ...(hidden.length > 0 ? [[styled("dim", `  … and ${hidden.length} more, which --all shows`)]] : []),
      "",
    ];
  });
}

/** With `incomplete`, it does not let a check that did not run pass for a clean one. */
export function summarise(findings: Finding[], incomplete: boolean): string {
  const caveat = incomplete ? " Not everything could be checked." : "";
  if (findings.length === 0)
    return incomplete ? "Nothing was found, but not everything could be checked." : "No findings.";
  const amounts = Object.keys(COLOURS).map((name) =>
    count(findings.filter(({ severity }) => severity === name).length, name),
  );
  return `${amounts.join(", ")}.${caveat}`;
}

/** `prefix` leads from the repository's top to the root. The log shows only an annotation's text, so that names the place. */
export function annotate(findings: Finding[], prefix: string): Line[] {
  const encode = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  return findings.map((finding) => {
    const file = encode(path.posix.join(prefix, finding.path), /[%\r\n:,]/g);
    const text = encode(`${placeOf(finding)} ${finding.message}`, /[%\r\n]/g);
    return `::${finding.severity} file=${file},line=${finding.line},title=cwm ${finding.rule}::${text}`;
  });
}
