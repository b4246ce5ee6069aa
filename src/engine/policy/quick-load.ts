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
  if (!fits(document.data, JSON.parse(readFileSync(packagePath("schemas", "policy.schema.json"), "utf8"))))
    return undefined;
  const file = document.data as PolicyFile;
  return resolvePolicy(file, readPreset(file.extends ?? "default"), document);
}

function fits(value: unknown, shape: Shape | false | undefined): boolean {
  if (!shape) return false;
  if (shape.anyOf) return shape.anyOf.some((choice) => fits(value, choice));
  if (shape.type !== (Array.isArray(value) ? "array" : typeof value) || value instanceof Date) return false;
  if (Array.isArray(value))
    return value.length >= (shape.minItems ?? 0) && value.every((item) => fits(item, shape.items));
  if (typeof value === "object" && value !== null) {
    const { properties = {}, propertyNames, additionalProperties, required = [] } = shape;
    const fitsKey = ([key, member]: [string, unknown]): boolean =>
      Object.hasOwn(properties, key)
        ? fits(member, properties[key])
        : fits(key, propertyNames) && fits(member, additionalProperties);
    return required.every((key) => Object.hasOwn(value, key)) && Object.entries(value).every(fitsKey);
  }
  return (
    (shape.const ?? value) === value &&
    (shape.enum?.includes(value) ?? true) &&
    new RegExp(shape.pattern ?? "").test(`${value}`)
  );
}
