/** What a check has found. A `fault` stops some part from working; a `warning` may. Both come with a cure. */
export type Finding = { status: "ok" | "warning" | "fault"; message: string; cure?: string };

export const ok = (message: string): Finding => ({ status: "ok", message });
export const warning = (message: string, cure: string): Finding => ({ status: "warning", message, cure });
export const fault = (message: string, cure: string): Finding => ({ status: "fault", message, cure });

export const describeFinding = ({ message, cure }: Finding): string => (cure ? `${message} ${cure}` : `${message}.`);
