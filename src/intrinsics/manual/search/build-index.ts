import { readTomlAsset } from "../../../core/asset.js";
import { type Block, type Chapter, type Manual, plainText, type Topic, type Variant } from "../model.js";
import { topicPaths } from "../pages.js";
import type { Exclusion, IndexedEntry, SearchIndex, Spelling, Vocabulary } from "./model.js";

/** The part of a manual that is searched. It needs no page to be written, so `show` can afford to make one. */
interface Outline extends Pick<Manual, "targets" | "exclusions"> {
  chapters: readonly (Pick<Chapter, "slug" | "title" | "keywords" | "introduction"> & {
    topics: readonly Omit<Topic, "sections">[];
  })[];
}

interface Knowledge {
  spelling: Spelling[];
  products: Record<string, string[]>;
  plain: { types?: string[]; written: Record<string, string> }[];
}

export function buildIndex({ chapters, targets, exclusions = [] }: Outline): SearchIndex {
  const knowledge = readTomlAsset<Knowledge>("ptx/search.toml");
  const products = targets.values.flatMap((target) =>
    Object.hasOwn(knowledge.products, target) ? (knowledge.products[target] ?? []).map((name) => [name, target]) : [],
  );
  const operations = chapters.flatMap(({ slug, topics }, family) => {
    const pathOf = topicPaths(slug);
    return topics.map((topic) => ({ topic, family, path: pathOf(topic.name) }));
  });
  const isPtx = targets.values.some((target) => target.startsWith("sm_"));
  const claims = new Map<Variant["support"], number>();
  const entries = operations.flatMap(({ topic }, operation) =>
    topic.variants.map((variant): IndexedEntry => {
      const { anchor, abiId, name, aliases, patterns, support, maximumPtx, retired } = variant;
      const claim = claims.get(support) ?? claims.size;
      claims.set(support, claim);
      const summary = plainText(variant.summary.length > 0 ? variant.summary : topic.summary);
      const names = { anchor, abiId, name, aliases, patterns };
      return { operation, claim, ...names, summary, targets: variant.targets, maximumPtx, retired };
    }),
  );
  return {
    families: chapters.map(({ slug, title, keywords = [], introduction }) => ({
      slug,
      title,
      keywords: keywords.join(" "),
      introduction: introduction.map(textOf).join(" "),
    })),
    operations: operations.map(({ topic, family, path }) => ({ name: topic.name, path, family })),
    entries,
    claims: [...claims.keys()].map((claim) => claim.map(({ target, ptx = "0" }) => [target, Number(ptx)] as const)),
    targets: targets.values,
    products: Object.fromEntries(products),
    spellings: knowledge.spelling,
    vocabulary: readTomlAsset<Vocabulary>("manual/words.toml"),
    exclusions: [...exclusions, ...(isPtx ? plainExclusions(knowledge) : [])],
  };
}

function plainExclusions({ plain }: Knowledge): Exclusion[] {
  return plain.flatMap(({ types, written }) =>
    Object.entries(written).map(([names, code]) => ({
      names: names.split(", ").flatMap((name) => types?.map((type) => `${name}.${type}`) ?? name),
      reason: `Plain CUDA C++ gives it, so it needs no entry: write ${code}.`,
    })),
  );
}

const textOf = (block: Block): string => (block.kind === "paragraph" ? plainText(block.text) : "");
