import { expect, test } from "vitest";
import { tryGit } from "../../../src/engine/git/run.js";
import { scratch } from "../../support/sandbox.js";

test("Git fails in English, whatever the user's language", async () => {
  const env = { ...process.env, LC_ALL: "C.UTF-8", LANGUAGE: "de" };
  const { stderr } = await tryGit(["rev-parse"], { cwd: scratch(), env });
  expect(stderr).toContain("not a git repository");
});
