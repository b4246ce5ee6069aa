import { InvalidInput } from "../../../core/errors.js";
import type { CatalogHead, Family } from "../../catalog/model.js";
import type { BareFile } from "../emitter.js";
import { rustName } from "./signature.js";

export function manifest({ catalogVersion }: CatalogHead, name: string, description: string): BareFile {
  const body = `[package]
name = "${name}"
version = "${catalogVersion}"
description = "${description}"
edition = "2024"
`;
  return { path: "Cargo.toml", body };
}

export function moduleName({ name, path }: Pick<Family, "name" | "path">): string {
  // Cargo takes `src/lib.rs` and `src/main.rs` for crate roots, and Rust takes the other names for its own.
  if (!/^(?:lib|main|mod|core|self|super|crate|abi_v\d+)$/.test(name)) return rustName(name);
  throw new InvalidInput({
    path,
    message: `a family named ${name} can have no module in a Rust crate`,
    help: "rename the shard, or turn off the Rust outputs in the policy",
  });
}

/** Each stands alone between blank lines, so that no edition's rustfmt wants them in another order. */
export function moduleDeclarations(families: CatalogHead["families"]): string {
  return families.map((family) => `\npub mod ${moduleName(family)};\n`).join("");
}
