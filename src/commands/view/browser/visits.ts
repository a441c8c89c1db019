// The browser's history. A screen that was left is kept as it stood, so going back finds it with nothing to restore.
import { screenFor, startAt } from "./screens.ts";

type Visit = { nodes: Node[]; scroll: number; focused: Element | null };
/** `pushed` says that the step before this one is a screen of this page. */
type Step = { id: number; pushed: boolean };

const KEPT_VISITS = 50;

const visits = new Map<number, Visit>();

export const currentAddress = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));
export const canGoBack = (): boolean => (history.state as Step | null)?.pushed === true;

/** Shows the screen of the present address in `main`, now and after each step. It returns the way to take one. */
export function startVisits(main: HTMLElement, onShow: () => void): (href: string, how: "push" | "replace") => void {
  let shown: number | undefined;
  const show = (): void => {
    if (shown !== undefined) keep(shown, main);
    if (!history.state) history.replaceState({ id: Math.random(), pushed: false } satisfies Step, "");
    shown = (history.state as Step).id;
    const visit = visits.get(shown);
    main.replaceChildren(...(visit?.nodes ?? screenFor(currentAddress())));
    onShow();
    if (visit) resume(visit, main);
    else startAt(main, currentAddress());
  };
  history.scrollRestoration = "manual";
  addEventListener("popstate", show);
  show();
  return (href, how) => {
    const step: Step = { id: Math.random(), pushed: how === "push" || canGoBack() };
    if (how === "replace") shown = undefined;
    history[how === "push" ? "pushState" : "replaceState"](step, "", href);
    show();
  };
}

function resume({ scroll, focused }: Visit, main: HTMLElement): void {
  scrollTo(0, scroll);
  if (focused instanceof HTMLElement && main.contains(focused)) focused.focus({ preventScroll: true });
}

function keep(id: number, main: HTMLElement): void {
  visits.delete(id);
  visits.set(id, { nodes: [...main.childNodes], scroll: scrollY, focused: document.activeElement });
  for (const old of [...visits.keys()].slice(0, -KEPT_VISITS)) visits.delete(old);
}
