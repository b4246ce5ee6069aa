import { memorySnapshot } from "../../src/core/snapshot.js";
import { catalogFiles } from "./catalog.js";

export const SHARD = "catalog/overlay/demo.toml";

export const shard = `family = "demo"
title = "Demo"
introduction = "One instruction."

[[form]]
operation = "sub"
isa = "Integer Arithmetic Instructions: sub"
id = "sub_u32"
args = "a: u32, b: u32"
result = "d: u32"
ptx = "sub.u32 $d, $a, $b"
effects = "pure"
targets = "sm_61+"
minimum_ptx = "5.0"
safety = "safe"
summary = "Subtracts."
description = "Takes one from the other."
operands = { a = "The first.", b = "The second.", d = "The difference." }
`;

export const files = await catalogFiles([], { demo: shard });

/** The catalog, with each text in the shard replaced by the next. */
export function edited(...pairs: string[]) {
  let text = shard;
  for (let at = 0; at < pairs.length; at += 2) {
    const [from = "", to = ""] = pairs.slice(at);
    if (!text.includes(from)) throw new Error(`the shard has no ${from}`);
    text = text.replace(from, () => to);
  }
  return { ...files, [SHARD]: text };
}

export const at = (...pairs: string[]) => memorySnapshot(edited(...pairs));
