import { expect } from "vitest";
import type { Report } from "../../src/core/report.js";
import { accept } from "../../src/index.js";
import { Story } from "./history.js";
import { addServer, bareRepository, expectPassed, install, script } from "./hooks.js";
import { POLICY } from "./paths.js";
import { prepared } from "./prepared.js";
import { Sandbox } from "./sandbox.js";

export const HEADER = "wire.h";

/** An enum with one row on each line, from rows such as `PING = 1, PONG = 2`. */
export const enumOf = (rows: string, name = "Msg") => `enum ${name} {\n  ${rows.replaceAll(", ", ",\n  ")},\n};\n`;
export const header = (rows: string) => ({ [HEADER]: enumOf(rows) });
export const ROWS = "PING = 1, PONG = 2, DATA = 3";

/** A policy that lists one file. `rest` holds its further keys, and whatever follows them. */
export const policy = (rest = "", path = HEADER) => ({
  [POLICY]: `schema = 1\n\n[history]\nreleases = ["v*"]\n\n[[ledger]]\npath = "${path}"\nformat = "enum"\n${rest}\n`,
});

/** Each finding as its severity, its rule and the name of its row. */
export const verdicts = ({ findings }: Pick<Report, "findings">) =>
  findings.map(({ severity, rule, catalog_id }) => [severity, rule, catalog_id].filter(Boolean).join(" "));

const errorsIn = (output: string) => [...new Set(output.match(/(?<=error\[)[\w/-]+/g))];

const hookedServer = prepared((folder: string) => install(bareRepository(), ...(folder ? ["--prefix", folder] : [])));

/** Gives a new bare repository its hook. What `hooks install` writes there is the same in each. */
export function guard(server: Sandbox, folder = "") {
  const hooked = hookedServer(folder);
  for (const path of ["config", "hooks/pre-receive"]) script(server, path, hooked.read(path));
  return server;
}

/** A repository that guards a table, and in which work goes on. */
export class Team extends Story {
  /** `main`, with these files published. By default they are `ROWS` and a policy that lists them. */
  static publish(files: Record<string, string | null> = {}) {
    const team = new Team(Sandbox.repository().root);
    const given = Object.entries({ ...header(ROWS), ...policy(), ...files }).filter(([, text]) => text !== null);
    team.commit(Object.fromEntries(given), "Start");
    return team;
  }

  /** Adds a server that has `main`, and judges every later push. */
  served() {
    guard(addServer(this));
    return this;
  }

  /** Commits past the local hooks. */
  force = (files: Record<string, string | null> = {}) => this.commit(files, "Change", "--no-verify");

  /** The rules by which the commit hook refuses these files. If there are none, the commit is made. */
  refusalsOfCommit(files: Record<string, string | null> = {}) {
    this.write(files).git("add", "--all");
    return refusals(this.run("git", ["commit", "--message", "Change"]));
  }

  /** The rules by which the server refuses `main`. If there are none, it has landed. */
  refusalsOfPush = () => refusals(this.run("git", ["push", "--no-verify", "origin", "main"]));

  /** Commits the files on `main`, which the server must take. */
  land(files: Record<string, string | null> = {}) {
    const commit = this.force(files);
    expectPassed(this.run("git", ["push", "--no-verify", "origin", "main"]));
    return commit;
  }

  /** The verdicts on the branch, with these files in its work tree. */
  verdictsOn = async (files: Record<string, string | null> = {}) => verdicts(await this.write(files).check());

  async accept(...names: string[]) {
    const report = await accept({ repoRoot: this.root, reason: "It is meant.", names });
    expect(report).toMatchObject({ outcome: "pass", findings: [] });
    return report;
  }
}

function refusals({ status, output }: { status: number | null; output: string }) {
  expect(status === 0, output).toBe(errorsIn(output).length === 0);
  return errorsIn(output);
}
