import path from "node:path";
import { relativePath } from "../../base/files.ts";
import { findCheckout } from "../../git/checkout.ts";
import type { Project } from "../../project/project.ts";
import type { Call } from "../command.ts";
import type { Finding } from "./lint.ts";

/** Undefined outside GitHub Actions. Its log shows only an annotation's text, so that names the place too. */
export function annotate({ env }: Pick<Call, "env">, { root }: Project, findings: Finding[]): string[] | undefined {
  if (env.GITHUB_ACTIONS !== "true") return undefined;
  const prefix = relativePath(findCheckout(root)?.top ?? root, root);
  const encode = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  return findings.map((finding) => {
    const file = encode(path.posix.join(prefix, finding.path), /[%\r\n:,]/g);
    const text = encode(`${finding.path}:${finding.line} ${finding.message}`, /[%\r\n]/g);
    return `::${finding.severity} file=${file},line=${finding.line},title=cwm ${finding.rule}::${text}`;
  });
}
