export interface Prototype {
  result: string;
  /** `constant`: the argument must be an integer constant expression. */
  params: readonly { type: string; constant: boolean }[];
}

/** One of Clang's builtins, from either form of its list. */
export interface Builtin extends Prototype {
  name: string;
  argNames: readonly string[];
  /** As TableGen names them. `values` spells out those of one that takes arguments. */
  attributes: readonly { name: string; values?: string }[];
  /** Clang's expression: a comma is "and", a bar is "or". */
  features: string;
  category: string;
  /** Builtins with the same object share a page. */
  documentation?: { heading: string; content: string };
  remark?: string;
}

export interface Builtins {
  builtins: readonly Builtin[];
  /** In reStructuredText, as is each category's. */
  introduction: string;
  categories: ReadonlyMap<string, string>;
  licence?: string;
}
