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
  const refusal = (note: string): string =>
    `#define ${head} PTX_UNAVAILABLE\n#define ${body}(...) PTX_NEEDS("${gate.claim}"${note})\n`;
  const plainPass = (sm: number): string => `#elif PTX_TARGET == ${sm * 10}\n${refusal(` PTX_PLAIN_PASS(${sm})`)}`;
  return `#if ${gateCondition(gate)}
#define ${head} PTX_FUNCTION
#define ${body}(...) __VA_ARGS__
${onlyWithSuffix(gate).map(plainPass).join("")}#else
${refusal("")}#endif
`;
}

/** 90 for a gate that has sm_90a and not sm_90. nvcc compiles for both under `-arch=sm_90a`, and no macro says so. */
function onlyWithSuffix({ runs }: TargetGate): number[] {
  return runs.filter(({ first }) => first % 10 !== 0).map(({ first }) => Math.floor(first / 10));
}
