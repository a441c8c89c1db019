import type { Secret } from "./secret.ts";
import { isCode, isPlaceholder } from "./values.ts";

export function findNamed(text: string): Secret[] {
  return [...text.matchAll(/(?:password|secret|token|api_?key)"? ?[:=] ?"?([^\s"]+)/dgi)].flatMap((match) => {
    const [start, end] = match.indices?.[1] ?? [0, 0];
    const value = text.slice(start, end);
    return isPlaceholder(value) || isCode(value) ? [] : [{ start, end, kind: "credential" }];
  });
}
