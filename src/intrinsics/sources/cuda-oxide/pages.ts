import { groupBy } from "../../../core/group.js";
import { plural } from "../../../core/text.js";
import type { BackendRoute, SelectorClaim } from "../../catalog/model.js";
import { cases, routine } from "../../manual/cases.js";
import {
  type Block,
  factTable,
  type Listing,
  listings,
  paragraph,
  type Text,
  type Topic,
  type Variant,
  webLink,
} from "../../manual/model.js";
import { proseText } from "../../manual/prose.js";
import { effectRows, operandLimits, targetsByPtx } from "../../manual/readers/entry-facts.js";
import { type History, historySection } from "../../manual/readers/history.js";
import { patternsOf, specialRegisters } from "../../manual/readers/search-terms.js";
import { type EvidenceStage, stageTable } from "../../manual/readers/stages.js";
import { claimedTargets, firstPtx } from "../../ptx/claim.js";
import { rustResult, rustType } from "../../ptx/operation.js";
import { comparePtx, describeTargets } from "../../ptx/targets.js";
import { spellSelectors } from "./claims.js";
import type { RecordedEntry } from "./entries.js";
import { inWords } from "./words.js";

export const NOT_RECORDED =
  "The catalog records no names or meanings of operands, no description beyond the summary, no conditions for an " +
  "unsafe call and no example. The PTX ISA says what the instruction does.";

/** Every name by which someone might look for an entry, besides its two IDs. */
function otherNames(entry: RecordedEntry): string[] {
  const { instruction, llvm, recorded } = entry;
  const paths = [recorded.rust.path, ...recorded.rust.compatibility, recorded.rust.canonical];
  return [...new Set([instruction, ...(llvm ? [llvm.name, llvm.symbol] : []), ...paths, ...specialRegisters(entry)])];
}

export function entryTopic(entries: readonly [RecordedEntry, ...RecordedEntry[]], records: History): Topic {
  const members = entries.map((entry) => ({ entry, variant: variantOf(entry) }));
  const each = <Facts>(factsOf: (entry: RecordedEntry) => Facts, describe: (facts: Facts) => Block[]): Block[] =>
    cases(members, ({ entry }) => factsOf(entry), describe);
  const asListings = (list: Listing[]): Block[] => [listings(list)];
  const asFacts = (rows: Text[][]): Block[] => [factTable(rows)];
  return {
    name: entries[0].operation,
    summary: [],
    variants: members.map(({ variant }) => variant),
    sections: [
      { title: "Syntax", blocks: routine(each(syntaxOf, asListings)) },
      { title: "Rust paths", blocks: routine(each(pathsOf, asListings)) },
      { title: "Safety and effects", blocks: each(behaviourOf, asFacts) },
      { title: "Targets", blocks: each(targetsOf, asFacts) },
      { title: "Evidence", blocks: each(evidenceOf, stageTable) },
      { title: "PTX ISA", blocks: each(isaOf, (texts) => texts.map((text) => paragraph(...text))) },
      historySection(members, records),
      { title: "Not recorded", blocks: [paragraph(NOT_RECORDED)] },
    ],
  };
}

export function variantOf(entry: RecordedEntry): Variant {
  const { abiId, id, summary, support } = entry;
  const names = { anchor: abiId, abiId, name: id, aliases: otherNames(entry), patterns: patternsOf(entry) };
  return { ...names, summary: proseText(summary), targets: claimedTargets(entry), support };
}

export function syntaxOf(entry: RecordedEntry): Listing[] {
  const { args, llvm, safety, recorded } = entry;
  const name = recorded.rust.path.split("::").at(-1);
  const types = args.map(({ type }) => rustType(type)).join(", ");
  const result = rustResult(entry);
  return [
    { label: "PTX", code: `${recorded.pattern};` },
    { label: "Rust", code: `${safety ? "unsafe " : ""}fn ${name}(${types})${result === "()" ? "" : ` -> ${result}`}` },
    ...(llvm ? [{ label: "NVVM", code: llvm.name }] : []),
  ];
}

function pathsOf({ recorded: { rust } }: RecordedEntry): Listing[] {
  return [
    { label: "Public", code: rust.path },
    ...(rust.compatibility.length > 0 ? [{ label: "Also", code: rust.compatibility.join("\n") }] : []),
    { label: "By ID", code: rust.canonical },
  ];
}

function behaviourOf({ safety, effects, results: [result], recorded }: RecordedEntry): Text[][] {
  const reason = recorded.rust.safe_because;
  const safe = reason ? proseText(`Safe: ${reason}`) : ["Every call is safe."];
  return [
    [["Safety"], safety === null ? safe : [{ strong: "Unsafe." }, ` ${safety}`]],
    ...effectRows(effects),
    [["Scope"], [recorded.scope]],
    ...(result?.range ? [[["Result"], [operandLimits(result)]]] : []),
  ];
}

function targetsOf({ recorded: { claims, backends } }: RecordedEntry): Text[][] {
  const rows = (label: string, own: readonly SelectorClaim[]): Text[][] =>
    [...groupBy(own, claimInWords)].map(([words, alike]) => {
      const selectors = alike.map(spellSelectors).filter(Boolean).join("; ");
      return [[label], [selectors ? `With ${selectors}: ${words}` : words]];
    });
  return [...rows("Instruction", claims), ...backends.flatMap((route) => rows(inWords(route.name), route.claims))];
}

/** Such as `sm_61+, from PTX 5.0.` A target that is itself newer than a floor adds nothing to it. */
function claimInWords({ support }: SelectorClaim): string {
  const raised = support.filter(({ target, ptx }) => comparePtx(ptx, firstPtx(target)) > 0);
  const oldest = targetsByPtx(support)[0]?.[0];
  const exceptions = targetsByPtx(raised)
    .filter(([ptx]) => ptx !== oldest)
    .map(([ptx, targets]) => `; ${ptx} on ${describeTargets(targets)}`);
  return oldest ? `${claimedTargets({ support })}, from PTX ${oldest}${exceptions.join("")}.` : "No target.";
}

export function evidenceOf({ recorded: { backends } }: RecordedEntry): EvidenceStage[] {
  const ran = backends.some(({ stages }) => stages.some(({ stage }) => stage === "runtime"));
  return [
    ...backends.flatMap(routeEvidence),
    ...(ran ? [] : [{ stage: "Executed", result: "No run on a GPU is recorded." }]),
  ];
}

/** Their notes on each stage run to pages, so the profile says where to read them. */
function routeEvidence({ name, mechanism, status, version, profile, stages }: BackendRoute): EvidenceStage[] {
  const how = `As ${inWords(mechanism)}: ${status} with ${version} (profile ${profile}).`;
  const steps = [...groupBy(stages, ({ stage }) => stage)].map(([stage, runs]) => {
    const outcomes = groupBy(runs, (run) =>
      run.mechanism === mechanism ? run.outcome : `${run.outcome} as ${inWords(run.mechanism)}`,
    );
    const results = [...outcomes].map(([outcome, alike]) => `${outcome} ${placesOf(alike)}`);
    return { stage: `${inWords(name)}, ${inWords(stage)}`, result: results.join("; ") };
  });
  return [{ stage: inWords(name), result: how }, ...steps];
}

function placesOf(runs: BackendRoute["stages"]): string {
  const spell = (word: string): string =>
    word.startsWith("ptx") ? `(PTX ${word.replace(/^ptx(\d+)(\d)$/, "$1.$2")})` : word;
  const places = new Set(runs.map(({ targets }) => targets.map(spell).join(" ")).filter(Boolean));
  return places.size > 0 ? `on ${[...places].join(", ")}` : `in ${plural(runs.length, "run")}`;
}

function isaOf({ isa, recorded: { isa_url: url } }: RecordedEntry): Text[] {
  return [...(isa ? [[isa]] : []), ...(url ? [[webLink(url)]] : [])];
}
