/** The catalog's words, as a reader would say them. Any other is shown as it stands. */
const WORDS = new Map([
  ["llvm_nvptx", "LLVM NVPTX"],
  ["lib_nvvm", "libNVVM"],
  ["typed_nvvm", "a typed NVVM call"],
  ["inline_ptx", "inline PTX"],
  ["declaration_canonicalization", "declaring"],
  ["backend_codegen", "lowering"],
  ["ptx_assembly", "assembling"],
  ["device_link", "linking"],
  ["runtime", "running"],
]);

export const inWords = (word: string): string => WORDS.get(word) ?? word;
