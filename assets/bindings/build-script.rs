//! Hands the IR library to the linker of whatever uses this crate. Only the wrappers that are called are kept.

use std::{env, fs, path::PathBuf};

/// Names the IR library's folder, where that is not `FOLDER`. If it is empty, nothing is linked.
const VARIABLE: &str = "PTX_INTRINSICS_LLVM_DIR";
#[rustfmt::skip]
const FOLDER: &str = @FOLDER@;
#[rustfmt::skip]
const MODULES: &[&str] = &[
@MODULES@];

fn main() {
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    let folder = env::var(VARIABLE).unwrap_or(FOLDER.into());
    if folder.is_empty() || env::var("CARGO_CFG_TARGET_ARCH").as_deref() != Ok("nvptx64") {
        return;
    }
    let folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap()).join(folder);
    // `cargo::rustc-link-arg` would not reach the crates that depend on this one. This attribute does.
    let mut links = String::new();
    for module in MODULES {
        let path = folder.join(module);
        if !path.is_file() {
            println!("cargo::error=the IR library has no {}", path.display());
            println!("cargo::error=generate it with this crate, or name its folder in {VARIABLE}");
            return;
        }
        println!("cargo::rerun-if-changed={}", path.display());
        links += &format!("#[link(kind = \"link-arg\", name = {path:?})]\n");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::write(out.join("links.rs"), links + "unsafe extern \"C\" {}\n").unwrap();
    println!("cargo::rustc-cfg=ptx_links");
}
