import type { TargetGate } from "../common/gate.js";

/** The macros that start a function and wrap its body. Outside the gate they make it one that no live call compiles. */
export function gateMacros({ constant }: TargetGate): { head: string; body: string } {
  return { head: `PTX_ON_${constant}`, body: `PTX_IF_${constant}` };
}

/** The preprocessor's test for the gate's targets. It also holds in the pass for the host. */
export function gateCondition({ runs }: TargetGate): string {
  const tests = runs.map(({ first, last }) => {
    if (last === undefined) return `PTX_TARGET >= ${first}`;
    return first === last ? `PTX_TARGET == ${first}` : `(PTX_TARGET >= ${first} && PTX_TARGET <= ${last})`;
  });
  return ["PTX_TARGET == 0", ...tests].join(" || ");
}

export function gateDefinition(gate: TargetGate): string {
  const { head, body } = gateMacros(gate);
  return `#if ${gateCondition(gate)}
#define ${head} PTX_FUNCTION
#define ${body}(...) __VA_ARGS__
#else
#define ${head} PTX_UNAVAILABLE
#define ${body}(...) PTX_NEEDS("${gate.claim}")
#endif
`;
}
