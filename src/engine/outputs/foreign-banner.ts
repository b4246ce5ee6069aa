const HEAD_LENGTH = 3000;
const BANNER =
  /@generated\b|^\W*(code )?generated (by|from)\b|\b(auto-?|automatically |machine[- ])generated (file|by|from|code|header|with|using)|\b(file|header|code|module)( is| was| has been)? (auto-?|automatically |machine[- ])?generated\b|\bgenerated (file|code)\W+do not|\bdo not (edit|modify)( this file| by hand| manually|[.!]|\W*$)/im;
/** Comments, and what may stand among them before the first line of code: blank lines, guards and a package's name. */
const OPENING =
  /^(?:\s|\ufeff|\xef\xbb\xbf|\/\*[\s\S]*?(?:\*\/|$)|<!--[\s\S]*?(?:-->|$)|"""[\s\S]*?(?:"""|$)|(?:\/\/|#|;|--|%|\.\. |<\?xml|package |syntax ).*)*/;
const TEMPLATE = /\.(in|mako|j2|jinja2?|tmpl|tpl|template)(\.\w+)?$/;

/** The comments at the top of a file, if they say that it is generated. A template only holds its outputs' banner. */
export function bannerOf(path: string, text: string): string | undefined {
  const opening = OPENING.exec(text.slice(0, HEAD_LENGTH))?.[0] ?? "";
  return !TEMPLATE.test(path) && BANNER.test(opening) ? opening : undefined;
}
