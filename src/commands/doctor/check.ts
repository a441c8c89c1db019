/** A `fault` stops some part from working; a `warning` may. Both come with a cure. */
export type Check = { name: string; status: "ok" | "warning" | "fault"; message: string; cure?: string };

export const ok = (name: string, message: string): Check => ({ name, status: "ok", message });
export const warning = (name: string, message: string, cure: string): Check => ({
  name,
  status: "warning",
  message,
  cure,
});
export const fault = (name: string, message: string, cure: string): Check => ({ name, status: "fault", message, cure });

/** Our messages end with their cure. */
export function withCure(report: typeof fault, name: string, text: string): Check {
  const [, message = text, cure = "Mend that, then run cwm doctor again."] = /^(.*[.:]) (.+)$/s.exec(text) ?? [];
  return report(name, message, cure);
}
