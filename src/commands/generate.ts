import { type GenerateReport, writeOutputs } from "../engine/outputs/write.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface GenerateOptions extends ProjectOptions {
  /** Read the staged inputs, and stage the result. */
  staged?: boolean;
}

export function generate(project: OpenProject, { staged }: GenerateOptions = {}): Promise<GenerateReport> {
  return writeOutputs(project, staged ? "index" : "work tree");
}
