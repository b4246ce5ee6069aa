//! What a compiler needs to import and lower each intrinsic, by ABI ID.
#![no_std]

/// One entry of the catalog.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Intrinsic {
    /// Such as `i0030`.
    pub abi_id: &'static str,
    /// The catalog ID.
    pub id: &'static str,
    /// The LLVM intrinsic with its overload suffixes, or `None` for plain PTX.
    pub llvm: Option<&'static str>,
    /// Its inline assembly. `$name` is an operand, or an array's elements; `$name.2` is one element.
    pub ptx: &'static str,
    /// The arguments that this entry always passes: each one's index in `args`, and its value.
    pub fixed: &'static [(usize, i64)],
    /// Its operands and effects.
    pub signature: &'static Signature,
    /// Each target, with the oldest PTX version in which it works there.
    pub targets: &'static [(&'static str, &'static str)],
    /// For a form that PTX has removed: the last version that has it.
    pub maximum_ptx: Option<&'static str>,
    /// An option that the `.target` directive must carry.
    pub target_option: Option<&'static str>,
}

/// What the variants of an operation have in common.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// In LLVM's order, fixed ones included.
    pub args: &'static [Operand],
    /// In LLVM's order.
    pub results: &'static [Operand],
    /// Empty for a pure operation.
    pub effects: &'static [Effect],
}

/// An argument or a result.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Operand {
    /// How templates refer to it.
    pub name: &'static str,
    /// The type that a caller sees, in Rust's spelling. A caller's pointer is always generic.
    pub rust_type: &'static str,
    /// The type of each LLVM value that it stands for.
    pub llvm_type: &'static str,
    /// How many consecutive LLVM values it stands for.
    pub llvm_count: usize,
    /// Whether it must be a constant.
    pub immediate: bool,
    /// Whether it is an argument that the instruction also writes, in the same registers.
    pub inout: bool,
    /// The values that it can have; half-open.
    pub range: Option<(i64, i64)>,
    /// Where only some values in `range` are allowed: those.
    pub values: &'static [i64],
}

/// What a call does besides giving its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// It reads memory.
    Reads,
    /// It writes memory.
    Writes,
    /// It must be neither dropped nor merged with another.
    Volatile,
    /// Threads must reach it together, so it must not be made to depend on more conditions.
    Convergent,
    /// It does not return.
    Noreturn,
}

/// Every intrinsic, family by family.
pub fn all() -> impl Iterator<Item = &'static Intrinsic> {
    FAMILIES.iter().flat_map(|(_, intrinsics)| *intrinsics)
}

/// The intrinsic with an ABI ID. A retired ID has none.
pub fn find(abi_id: &str) -> Option<&'static Intrinsic> {
    // Each family is in the order of its IDs, in which a longer ID is a later one.
    FAMILIES.iter().find_map(|(_, rows)| {
        let key = |row: &Intrinsic| (row.abi_id.len(), row.abi_id);
        let index = rows.binary_search_by_key(&(abi_id.len(), abi_id), key);
        rows.get(index.ok()?)
    })
}

#[allow(unused_macros)]
macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

#[allow(unused_macros)]
macro_rules! operand {
    (@marked $($mark:ident)?) => { !stringify!($($mark)?).is_empty() };
    ($($const:ident)? $name:literal: $($inout:ident)? $rust:literal = $count:literal x $llvm:literal
        $(in $range:tt)? $(of $($value:literal),*)?) => {
        crate::Operand {
            name: $name,
            rust_type: $rust,
            llvm_type: $llvm,
            llvm_count: $count,
            immediate: operand!(@marked $($const)?),
            inout: operand!(@marked $($inout)?),
            range: optional!($($range)?),
            values: &[$($($value),*)?],
        }
    };
}

macro_rules! signatures {
    ($($name:ident: [$($arg:tt)*] -> [$($result:tt)*] $($effect:ident)*;)*) => {$(
        static $name: crate::Signature = crate::Signature {
            args: &[$(operand! $arg),*],
            results: &[$(operand! $result),*],
            effects: &[$(crate::Effect::$effect),*],
        };
    )*};
}

macro_rules! targets {
    ($($name:ident: $($target:literal $ptx:literal),*;)*) => {
        $(static $name: &[(&str, &str)] = &[$(($target, $ptx)),*];)*
    };
}

macro_rules! intrinsics {
    ($($abi_id:ident $id:literal $signature:ident $targets:ident $([$($fixed:expr),*])?
        $(until $maximum:literal)? $(with $option:literal)? $($llvm:literal)? => $ptx:literal;)*) => {
        /// This family's intrinsics, in the order of their ABI IDs.
        pub static INTRINSICS: &[crate::Intrinsic] = &[$(crate::Intrinsic {
            abi_id: stringify!($abi_id),
            id: $id,
            llvm: optional!($($llvm)?),
            ptx: $ptx,
            fixed: &[$($($fixed),*)?],
            signature: &$signature,
            targets: $targets,
            maximum_ptx: optional!($($maximum)?),
            target_option: optional!($($option)?),
        }),*];
    };
}
