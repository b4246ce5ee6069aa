import * as addCommand from "../../src/commands/add.js";
import * as coverageCommand from "../../src/commands/coverage.js";
import * as candidateCommand from "../../src/commands/probe-candidate.js";
import * as syncCommand from "../../src/commands/sync.js";
import * as toolchainCommand from "../../src/commands/toolchain.js";
import * as hooks from "../../src/engine/hooks/install.js";
import { type OpenProject, type ProjectOptions, projectAt } from "../../src/project/open.js";

/** A command that the library does not export, called as those are that it does. */
const withOptions =
  <Options, Result>(command: (project: OpenProject, options: Options) => Result) =>
  (options: Options & ProjectOptions) =>
    command(projectAt(options), options);

export const add = withOptions(addCommand.add);
export const coverage = withOptions(coverageCommand.coverage);
export const installHooks = withOptions(hooks.installHooks);
export const installToolchain = withOptions(toolchainCommand.installToolchain);
export const probeCandidate = withOptions(candidateCommand.probeCandidate);
export const sync = withOptions(syncCommand.sync);
export const toolchainStatus = withOptions(toolchainCommand.toolchainStatus);
