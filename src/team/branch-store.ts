// Team mode's store. The operations are all that it keeps: it writes no page and no log to the work tree.

import path from "node:path";
import { type FileTree, lazyTree, overlay } from "../base/file-tree.ts";
import { relativePath } from "../base/files.ts";
import { excludeFile, findCheckout } from "../git/checkout.ts";
import { withRules, withWorkTreeStore } from "../history/work-tree-store.ts";
import type { Project, Site } from "../project/project.ts";
import { isShared } from "../wiki/layout.ts";
import { catchUp, catchUpAndConfirm } from "./catch-up.ts";
import { isBehind } from "./record.ts";
import { copiesFolder, findEditedCopies, readView } from "./view.ts";

export function withBranchStore(site: Site): Project {
  const checkout = withWorkTreeStore(site);
  let view: { texts: Map<string, string | null>; files: FileTree } | undefined;
  const open = (): NonNullable<typeof view> => {
    const texts = view?.texts ?? new Map(readView(checkout));
    view ??= { texts, files: overlay(checkout.files, texts) };
    return view;
  };
  const refresh = (): void => {
    view = undefined;
  };
  const lags = (): boolean => isBehind(site) || findEditedCopies(site.root).length > 0;
  const project: Project = {
    ...site,
    config: { ...site.config, dailyLayout: "entry" },
    files: lazyTree(() => open().files),
    standIn(file) {
      const name = relativePath(site.root, file);
      return open().texts.get(name) ? path.join(copiesFolder(site.root), name) : undefined;
    },
    store: {
      name: "branch",
      refresh,
      write(changes, toDisk) {
        const others = changes.filter(({ file }) => !isShared(site, file));
        toDisk(others);
        if (others.length < changes.length) catchUp(project);
        refresh();
      },
      isBehind: lags,
      catchUp() {
        if (lags()) catchUpAndConfirm(project);
        refresh();
      },
      whyEntriesWait: () => undefined,
      whyEditsWait: () => undefined,
      ignore(dir, rules) {
        const repository = findCheckout(site.root);
        if (!repository) return checkout.store.ignore(dir, rules);
        const fromTop = rules.map((rule) => `/${path.posix.join(relativePath(repository.top, dir), rule)}`);
        return [withRules(path.dirname(excludeFile(repository)), "exclude", fromTop)];
      },
    },
  };
  return project;
}
