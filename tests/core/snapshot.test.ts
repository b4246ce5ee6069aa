import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { inFolder, readOnce, withChanges } from "../../src/core/snapshot.js";
import { openRepository } from "../../src/engine/git/repository.js";
import { Sandbox } from "../support/sandbox.js";

test("each view of a commit knows its symbolic links, until one is given other content", async () => {
  const repo = Sandbox.repository().write({ "inc/real.h": "" });
  symlinkSync("real.h", repo.path("inc/link.h"));
  const commit = repo.commit();
  const files = inFolder((await openRepository({ repoRoot: repo.root })).snapshot(commit), "inc/");
  const changing = (path: string) => withChanges(files, new Map([[path, "text"]]));

  for (const view of [files, readOnce(files), changing("real.h")])
    expect([await view.isLink?.("link.h"), await view.isLink?.("real.h")]).toEqual([true, false]);
  expect(await changing("link.h").isLink?.("link.h")).toBe(false);
});
