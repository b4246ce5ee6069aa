import { readFileSync } from "node:fs";
import { readToml } from "../../core/document.js";
import { packagePath } from "../../core/package.js";
import type { Snapshot } from "../../core/snapshot.js";
import { POLICY_PATH, type Policy } from "./policy.js";
import { presetFor, readPreset } from "./presets.js";
import { resolvePolicy } from "./resolve.js";
import type { PolicyFile } from "./schema.js";

/** The keywords that the policy's JSON Schema uses. */
interface Shape {
  type?: string;
  anyOf?: Shape[];
  const?: unknown;
  enum?: unknown[];
  pattern?: string;
  items?: Shape;
  minItems?: number;
  properties?: Record<string, Shape>;
  propertyNames?: Shape;
  additionalProperties?: Shape | false;
  required?: string[];
}

/**
 * A snapshot's policy, if it is valid. Loading zod takes as long as starting Node, so this holds the file to the JSON
 * Schema that zod gave. It cannot say what is wrong; `loadPolicy` does.
 */
export async function quickLoadPolicy(snapshot: Snapshot): Promise<Policy | undefined> {
  const bytes = await snapshot.read(POLICY_PATH);
  if (!bytes) return presetFor(snapshot);
  const document = readToml(bytes, POLICY_PATH);
  const shape: Shape = JSON.parse(readFileSync(packagePath("schemas", "policy.schema.json"), "utf8"));
  if (!fits(document.data, shape)) return undefined;
  const file = document.data as PolicyFile;
  return resolvePolicy(file, readPreset(file.extends ?? "default"), document);
}

function fits(value: unknown, shape: Shape | false | undefined): boolean {
  if (!shape) return false;
  if (shape.anyOf) return shape.anyOf.some((choice) => fits(value, choice));
  const type = Array.isArray(value) ? "array" : typeof value;
  if (type !== shape.type || value instanceof Date) return false;
  if (Array.isArray(value)) return listFits(value, shape);
  return typeof value === "object" && value !== null ? tableFits(value, shape) : scalarFits(value, shape);
}

function listFits(list: readonly unknown[], { minItems = 0, items }: Shape): boolean {
  return list.length >= minItems && list.every((item) => fits(item, items));
}

function tableFits(
  table: object,
  { properties = {}, propertyNames, additionalProperties, required = [] }: Shape,
): boolean {
  if (!required.every((key) => Object.hasOwn(table, key))) return false;
  return Object.entries(table).every(([key, member]) => {
    if (Object.hasOwn(properties, key)) return fits(member, properties[key]);
    return fits(key, propertyNames) && fits(member, additionalProperties);
  });
}

function scalarFits(value: unknown, shape: Shape): boolean {
  if (shape.const !== undefined && shape.const !== value) return false;
  if (shape.enum && !shape.enum.includes(value)) return false;
  return shape.pattern === undefined || new RegExp(shape.pattern).test(String(value));
}
