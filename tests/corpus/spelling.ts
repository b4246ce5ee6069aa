/** The modifiers that the PTX ISA says an instruction has when none of their kind is written. */
const DEFAULTS: [RegExp, string[]][] = [
  [/^mbarrier\.arrive(_drop)?\./, ["release", "cta"]],
  [/^mbarrier\.(test|try)_wait\./, ["acquire", "cta"]],
  [/^tcgen05\.mma\.ws\./, ["collector::b0::discard"]],
  [/^tcgen05\.mma\.(?!ws\.)/, ["collector::a::discard"]],
  [/^cp\..*\.tensor\./, ["tile", "cta_group::1"]],
  [/^barrier\.cluster\./, ["release", "acquire"]],
  [/^(atom|red)\.(?!async)/, ["relaxed", "gpu"]],
  [/^(ld|st|multimem)\./, ["weak"]],
];

/** Modifiers whose order is their meaning: D's type before A's, A's layout before B's, destination before source. */
const POSITIONAL = /^(?:(?:[subf]|bf|tf)\d+(?:x\d+)?(?:_p\d+)?|u?e\dm\d(?:x\d)?|row|col)$/;
const SPACE = /^(?:global|shared(?:::\w+)?)$/;

const BLOCKS = { "scale_vec::1X": "block32", "scale_vec::2X": "block32", "scale_vec::4X": "block16" };

/** One text for all the spellings of an instruction. A load or a store only moves bits, so it has a width and no type. */
export function canonical(instruction: string) {
  const defaults = DEFAULTS.find(([opcode]) => opcode.test(instruction))?.[1] ?? [];
  const movesBits = /^(ld|st|multimem\.st)\./.test(instruction);
  const [opcode, ...written] = instruction.split(".");
  const modifiers = written
    .filter((modifier) => !defaults.includes(modifier))
    .map((modifier) => (modifier === "shared" ? "shared::cta" : modifier))
    .map((modifier) => (opcode === "tcgen05" ? (BLOCKS[modifier] ?? modifier) : modifier))
    .map((modifier) => (movesBits ? modifier.replace(/^[suf](?=32$|64$|8$)|^[su](?=16$)/, "b") : modifier));
  const free = modifiers.filter((modifier) => !POSITIONAL.test(modifier) && !SPACE.test(modifier)).sort();
  const ordered = [SPACE, POSITIONAL].flatMap((kind) => modifiers.filter((modifier) => kind.test(modifier)));
  return [opcode, ...free, ...ordered].join(".");
}
