// Team mode's store.

import path from "node:path";
import { lazyTree } from "../base/file-tree.ts";
import { relativePath } from "../base/files.ts";
import { excludeFile, findCheckout } from "../git/checkout.ts";
import { withRules } from "../project/git-files.ts";
import type { Project, Site } from "../project/project.ts";
import { withUnmerged } from "./overlay.ts";

export function withBranchStore(site: Site): Project {
  let reader = withUnmerged(site);
  let writer: ReturnType<typeof import("./writer.ts").openWriter> | undefined;
  const open = (): NonNullable<typeof writer> => {
    writer ??= (require("./writer.ts") as typeof import("./writer.ts")).openWriter(project);
    return writer;
  };
  const project: Project = {
    ...site,
    config: { ...site.config, dailyLayout: "entry" },
    files: lazyTree(() => (writer ?? reader).files),
    standIn: (file) => reader.standIn?.(file),
    store: {
      name: "branch",
      refresh() {
        reader = withUnmerged(site);
        writer?.refresh();
      },
      write: (changes, toDisk) => toDisk(open().write(changes)),
      catchUp: () => open().adopt(),
      whyEntriesWait: () => undefined,
      whyEditsWait: () => undefined,
      ignore(dir, rules) {
        const checkout = findCheckout(site.root);
        if (!checkout) return [withRules(dir, ".gitignore", rules)];
        const fromTop = rules.map((rule) => `/${path.posix.join(relativePath(checkout.top, dir), rule)}`);
        return [withRules(path.dirname(excludeFile(checkout)), "exclude", fromTop)];
      },
    },
  };
  return project;
}
