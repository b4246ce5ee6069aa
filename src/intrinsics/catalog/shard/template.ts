import { byText } from "../../../core/memo.js";
import { didYouMean } from "../../../core/near.js";
import { Mistake } from "../mistake.js";

const MAX_RENDERED_LENGTH = 16_384;
const MAX_DEPTH = 16;

/** The value that an axis has in one variant. The value and its attributes are templates too. */
export interface Binding {
  value: string;
  attributes: Readonly<Record<string, string>>;
}

export type Bindings = Pick<ReadonlyMap<string, Binding>, "get" | "keys">;

interface Placeholder {
  /** The plain text that leads up to it. */
  before: string;
  separator: string;
  name: string;
  attribute: string | undefined;
}

// Braces around anything but a name are plain text, so PTX's own `{$a, $b}` needs no escape.
const PLACEHOLDER = /\{\{([a-z][\w.]*)\}\}|\{([-._:,| ]{0,3})([a-z]\w*)(?:\.(\w+))?\}/g;

const parse = byText((template) => {
  const placeholders: Placeholder[] = [];
  let before = "";
  let at = 0;
  for (const match of template.matchAll(PLACEHOLDER)) {
    const [whole, escaped, separator = "", name = "", attribute] = match;
    before += template.slice(at, match.index) + (escaped ? `{${escaped}}` : "");
    at = match.index + whole.length;
    if (escaped) continue;
    placeholders.push({ before, separator, name, attribute });
    before = "";
  }
  return { placeholders, tail: before + template.slice(at) };
});

/** Fills in `{axis}` and `{axis.attribute}`. A separator before the name, as in `{.ftz}`, goes when the value is empty. */
export class Renderer {
  private known: Map<string, string> | undefined;

  constructor(
    private readonly bindings: Bindings,
    private readonly vars: Readonly<Record<string, string>>,
  ) {}

  render(template: string, depth = 0): string {
    if (!template.includes("{")) return template;
    if (depth > MAX_DEPTH)
      throw new Mistake(`"${template}" refers to itself, or nests more than ${MAX_DEPTH} deep`, "break the cycle");
    const { placeholders, tail } = parse(template);
    let text = "";
    for (let n = 0; n < placeholders.length; n++) {
      const placeholder = placeholders[n] as Placeholder;
      const value = this.fill(placeholder, depth);
      text += value === "" ? placeholder.before : placeholder.before + placeholder.separator + value;
      if (text.length > MAX_RENDERED_LENGTH) {
        throw new Mistake(`a template grows past the limit of ${MAX_RENDERED_LENGTH} characters`, "shorten it");
      }
    }
    return text + tail;
  }

  // A nested template is rendered once, or a few that each name the next many times would take for ever.
  private fill(placeholder: Placeholder, depth: number): string {
    const template = this.lookUp(placeholder);
    if (!template.includes("{")) return template;
    this.known ??= new Map();
    const value = this.known.get(template) ?? this.render(template, depth + 1);
    this.known.set(template, value);
    return value;
  }

  private lookUp({ name, attribute }: Placeholder): string {
    const { bindings, vars } = this;
    const binding = bindings.get(name);
    if (!binding && !attribute && Object.hasOwn(vars, name)) return vars[name] ?? "";
    if (!binding) {
      const reference = attribute ? `${name}.${attribute}` : name;
      const help = `add it to \`axes\` or \`vars\`, or write {{${reference}}} for plain braces`;
      throw new Mistake(
        `{${reference}} names no axis`,
        didYouMean(name, [...bindings.keys(), ...Object.keys(vars)], help),
      );
    }
    if (!attribute) return binding.value;
    if (Object.hasOwn(binding.attributes, attribute)) return binding.attributes[attribute] ?? "";
    if (binding.value === "") return "";
    throw new Mistake(
      `the value "${binding.value}" of axis \`${name}\` has no \`${attribute}\``,
      `give that value a \`${attribute}\``,
    );
  }
}
