// Their evidence: each file holds records that one binary gave, under the name of a profile.
import { posix } from "node:path";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import * as z from "zod";
import { readJson } from "../../../../core/document.js";
import { InvalidInput } from "../../../../core/errors.js";
import { withLineEndsOf } from "../../../../core/line-ends.js";
import type { Snapshot } from "../../../../core/snapshot.js";
import { rawText } from "../../../../core/text.js";
import { mustValidate } from "../../../../core/validate.js";
import { mustRead } from "../../../catalog/must-read.js";

const stageSchema = z.looseObject({ stage: z.string(), mechanism: z.string().nullish(), targets: z.array(z.string()) });
const recordSchema = z.looseObject({ id: z.string(), stages: z.array(stageSchema).optional() });
const matrixSchema = z.object({
  axes: z.array(z.object({ name: z.string(), values: z.array(z.string()) })),
  template: z.object({ id: z.string() }),
});
const fileSchema = z.object({
  schema: z.number(),
  backend_profile: z.string(),
  backend_sha256: z.string(),
  records: z.array(recordSchema).default([]),
  matrices: z.array(matrixSchema).default([]),
});

export type Stage = z.infer<typeof stageSchema>;
export type EvidenceRecord = z.infer<typeof recordSchema>;

/** What a file says of the binary, in their field names. */
export interface Backend {
  backend_kind: string;
  llvm_revision: string;
  backend_version: string;
  backend_sha256: string;
  artifact_path?: string;
  nvvm_ir_version?: string;
}

interface EvidenceFile extends z.infer<typeof fileSchema> {
  path: string;
  text: string;
}

/** The last schema in which a file has plain records alone. */
const PLAIN = 5;

const largestFirst = (a: EvidenceFile, b: EvidenceFile): number => b.records.length - a.records.length;

/** The folder of evidence, and the edits that are planned for it. */
export class EvidenceFiles {
  readonly changes = new Map<string, string | null>();

  private constructor(
    private readonly folder: string,
    private readonly files: EvidenceFile[],
  ) {}

  static async read(snapshot: Snapshot, directory: string): Promise<EvidenceFiles> {
    const folder = posix.join(directory, "evidence");
    const paths = (await snapshot.list(folder)).filter(
      (path) => posix.dirname(path) === folder && path.endsWith(".json"),
    );
    const read = async (path: string): Promise<EvidenceFile> => {
      const bytes = await mustRead(snapshot, path);
      return { ...mustValidate(readJson(bytes, path), fileSchema, Infinity), path, text: rawText(bytes) };
    };
    return new EvidenceFiles(folder, await Promise.all(paths.map(read)));
  }

  recordIn(profile: string, id: string): EvidenceRecord | undefined {
    return this.#filesOf(profile).flatMap(({ records }) => records.filter((record) => record.id === id))[0];
  }

  /** A matrix stands for a record for each mix of its axes' values. People write those. */
  hasMatrixFor(profile: string, id: string): boolean {
    const idsOf = ({ axes, template }: EvidenceFile["matrices"][number]): string[] =>
      axes.reduce(
        (ids, { name, values }) => ids.flatMap((own) => values.map((value) => own.replaceAll(`\${${name}}`, value))),
        [template.id],
      );
    return this.#filesOf(profile).some(({ matrices }) => matrices.some((matrix) => idsOf(matrix).includes(id)));
  }

  /**
   * Whether a profile is this very binary's, or nobody's. Its largest file speaks for it. A new name that extends
   * another, as `cuda-13.3-shuffles` does `cuda-13.3`, stands for the same binary.
   */
  admits(profile: string, { backend_sha256: hash }: Backend): boolean {
    const own = this.#filesOf(profile);
    const kin = this.files.filter(({ backend_profile }) => profile.startsWith(`${backend_profile}-`));
    const [largest] = (own.length > 0 ? own : kin).sort(largestFirst);
    return largest === undefined || largest.backend_sha256 === hash;
  }

  /** Puts a record in a file that names its binary, in place of any that the profile had. Gives that file's path. */
  put(profile: string, backend: Backend, record: EvidenceRecord): string {
    this.remove(record.id, profile);
    const file =
      this.#filesOf(profile)
        .filter(({ schema, backend_sha256: hash }) => schema <= PLAIN && hash === backend.backend_sha256)
        .sort(largestFirst)[0] ?? this.#start(profile, backend);
    this.#edit(file, (records) => [...records, JSON.stringify(record, null, 2).replaceAll("\n", "\n    ")]);
    file.records.push(record);
    return file.path;
  }

  /** From one profile, or from all. */
  remove(id: string, profile?: string): void {
    for (const file of profile === undefined ? this.files : this.#filesOf(profile)) {
      const index = file.records.findIndex((record) => record.id === id);
      if (index === -1) continue;
      this.#edit(file, (records) => records.toSpliced(index, 1));
      file.records.splice(index, 1);
      if (file.records.length + file.matrices.length === 0) this.changes.set(file.path, null);
    }
  }

  #filesOf(profile: string): EvidenceFile[] {
    return this.files.filter(({ backend_profile }) => backend_profile === profile);
  }

  #start(profile: string, backend: Backend): EvidenceFile {
    const head = { schema: PLAIN, backend_profile: profile, ...backend, records: [] };
    let path = `${this.folder}/${profile}.json`;
    while (this.files.some((file) => file.path === path))
      path = path.replace(/\.json$/, `-by-${backend.backend_sha256.slice(0, 8)}.json`);
    const file = { ...head, matrices: [], path, text: `${JSON.stringify(head, null, 2)}\n` };
    this.files.push(file);
    return file;
  }

  /** Every other record keeps its layout, so that a diff shows only what was added or removed. */
  #edit(file: EvidenceFile, change: (records: string[]) => string[]): void {
    const { text } = file;
    const list = findNodeAtLocation(parseTree(text.replace(/^\uFEFF/, " ")) as Node, ["records"]);
    if (!list)
      throw new InvalidInput({ path: file.path, message: "`records` is missing", help: "restore it from Git" });
    const records = change((list.children ?? []).map(({ offset, length }) => text.slice(offset, offset + length)));
    const laidOut = withLineEndsOf(text, `[${records.map((record) => `\n    ${record}`).join(",")}\n  ]`);
    file.text = text.slice(0, list.offset) + laidOut + text.slice(list.offset + list.length);
    this.changes.set(file.path, file.text);
  }
}
