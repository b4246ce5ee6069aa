/** Names that the manual's own files take, and those that Windows gives to devices. */
const RESERVED = /^(index|search|genindex|readme|assets|con|prn|aux|nul|com\d|lpt\d)$/;

/** Gives each name a file name or anchor that no earlier one has, even where case is ignored. */
export function slugger(): (name: string) => string {
  const taken = new Set<string>();
  return (name) => {
    const words = name.toLowerCase().match(/[a-z0-9_]+/g) ?? ["page"];
    const base = words.join("-").slice(0, 100);
    let slug = base;
    for (let n = 2; taken.has(slug) || RESERVED.test(slug); n++) slug = `${base}-${n}`;
    taken.add(slug);
    return slug;
  };
}
