/** Fills each `{{name}}` in one pass, so a value is never read as a template. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (whole, name: string) => values[name] ?? whole);
}

/** Text made unable to open or close one of our frames, or one of the client's. */
export function escapeTags(text: string): string {
  return text.replace(/<(?=\s{0,9}\/?\s{0,9}(?:cwm-|system-reminder))/gi, "&lt;");
}

/** Frames text for a model as `<cwm-name attribute="…">`. The text stays data, whatever it holds. */
export function frame(name: string, text: string, attributes: Record<string, string> = {}): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}=${escapeTags(JSON.stringify(value))}`);
  return `<cwm-${name}${pairs.join("")}>\n${escapeTags(text)}\n</cwm-${name}>`;
}
