import * as z from "zod";
import { presetNames } from "./preset-names.js";
import { policyKeys } from "./schema.js";

/** A policy file, which may extend any preset that ships. */
export const policySchema = policyKeys.extend({
  extends: z.enum(presetNames()).optional().describe('The preset that fills in what is left out. Default: "default".'),
});
