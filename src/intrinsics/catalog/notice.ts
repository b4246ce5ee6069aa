import { CannotCheck } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { didYouMean } from "../../core/near.js";
import type { AbiRow } from "../../engine/ledger/model.js";
import type { Definition, Notice, Outline } from "./model.js";
import { idsOf, noSuchEntry } from "./names.js";
import { placeOf } from "./place.js";

/** A notice in whole sentences. `spell` gives the successor's name as a language writes it. */
export function noticeText({ reason = "", use }: Notice, spell = (name: string): string => name): string {
  return [reason.replace(/\s+/g, " ").replace(/[^.!?]$/, "$&."), use ? `Use ${spell(use)} instead.` : ""]
    .join(" ")
    .trim();
}

/** An entry once for each name that a binding offers. With a better name that comes first, and the ID is deprecated. */
export function underEachName<Member extends Definition>(entry: Member): Member[] {
  const { betterName, deprecation = { reason: "It has a better name.", use: betterName } } = entry;
  return betterName
    ? [
        { ...entry, id: betterName },
        { ...entry, aliases: [], externs: [], deprecation },
      ]
    : [entry];
}

/** The entry that a user means by its ID, its better name or its ABI ID. */
export function findDefinition(
  name: string,
  definitions: readonly Definition[],
  rows: readonly AbiRow[],
): Definition | undefined {
  const key = rows.find(({ abiId }) => abiId === name)?.operationKey;
  return definitions.find((entry) => entry.id === name || entry.betterName === name || entry.key === key);
}

/** The notice that a command's `--reason` and `--use` give. The successor must be another entry, and not retired. */
export function noticeFor(
  id: string,
  { reason, use }: Notice,
  definitions: readonly Definition[],
  rows: readonly AbiRow[],
): Notice {
  if (reason?.trim() === "")
    throw new CannotCheck({ message: "no reason was given", help: "say why with --reason TEXT" });
  const given = reason === undefined ? {} : { reason };
  if (use === undefined) return given;
  const successor = findDefinition(use, definitions, rows);
  if (!successor) throw noSuchEntry(use, idsOf(definitions));
  const refuse = (message: string): CannotCheck => new CannotCheck({ message, help: "give --use another entry" });
  if (successor.id === id) throw refuse(`${id} cannot be its own successor`);
  if (rows.some(({ operationKey, status }) => operationKey === successor.key && status === "tombstone"))
    throw refuse(`${successor.id} is retired`);
  if (successor.deprecation?.use === id) throw refuse(`${successor.id} is itself deprecated in favour of ${id}`);
  return { ...given, use: successor.betterName ?? successor.id };
}

/** A successor may lie in any shard, so this needs the whole catalog. */
export function successorFaults(definitions: readonly Outline[], rows: readonly AbiRow[]): Fault[] {
  return definitions.flatMap((entry) => {
    const use = (entry.retirement ?? entry.deprecation)?.use;
    if (use === undefined) return [];
    const isKnown =
      definitions.some(({ id, betterName }) => id === use || betterName === use) ||
      rows.some(({ catalogId }) => catalogId === use);
    if (isKnown) return [];
    const help = didYouMean(use, idsOf(definitions), "name an entry under `use`, or remove that key");
    return { ...placeOf(entry), message: `the successor of ${entry.id} is ${use}, which is no entry`, help };
  });
}

/** An entry's summary as prose, after whatever its users must be told first. */
export function markedSummary({ summary, deprecation, retirement, betterName }: Definition, isRetired = false): string {
  const told = (state: string, notice: Notice): string => `${state}. ${noticeText(notice, (name) => `\`${name}\``)}`;
  const notice = isRetired ? (retirement ?? deprecation) : deprecation;
  return [
    ...(notice ? [told(isRetired ? "Retired" : "Deprecated", notice)] : []),
    ...(betterName && !isRetired ? [`Now called \`${betterName}\`; this name is a deprecated alias.`] : []),
    summary,
  ].join(" ");
}
