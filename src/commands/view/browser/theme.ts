// Light or dark: the system's choice, until the reader makes one.

const KEY = "cwm-theme";
const { style } = document.documentElement;

/** A browser may deny a local file its storage. The choice then lasts until the page is loaded again. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

export function restoreTheme(): void {
  withStorage((storage) => style.setProperty("color-scheme", storage.getItem(KEY)));
}

export function switchTheme(): void {
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
  withStorage((storage) => storage.setItem(KEY, style.colorScheme));
}
