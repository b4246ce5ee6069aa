// A page's address holds all of its state: the search and the filters in its query, and an entry in its fragment.
// This keeps the address and the form in step, and gives the other scripts `manual`.
(() => {
  /** These follow the reader from page to page. The rest of the form belongs to one search. */
  const LASTING = ["target", "ptx"];
  const LABELS = { family: "family", target: "target", ptx: "PTX version" };
  const { root, page } = document.documentElement.dataset;
  const index = globalThis.manualEntries;
  const matcher = new globalThis.manualSearch.Matcher(index);
  const form = document.querySelector("form");
  const fields = [...form.elements];
  const notice = document.getElementById("notice");

  const state = () => Object.fromEntries(fields.map(({ name, value }) => [name, value]).filter(([, v]) => v.trim()));
  const hrefOf = ({ operation, anchor }) => `${root}${index.operations[operation].path}.html#${anchor}`;
  const announce = () => dispatchEvent(new Event("manual:change"));

  function element(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  /** On the first page, the filters alone list what runs on a GPU. Elsewhere they narrow the page that is being read. */
  function isSearching() {
    const { q, family, target, ptx } = state();
    return Boolean(q || family || (page === "index" && !location.hash && (target || ptx)));
  }

  function withFilters(href) {
    const url = new URL(href, location.href);
    const filters = Object.entries(state()).filter(([name]) => LASTING.includes(name));
    const isHome = url.href === new URL(`${root}index.html`, location.href).href;
    if (isHome && filters.length > 0) url.hash = "content";
    for (const [name, value] of filters) if (!url.searchParams.has(name)) url.searchParams.set(name, value);
    return url.href;
  }

  /** Gives a complaint for each value that the form does not offer. */
  function readQuery() {
    const query = new URLSearchParams(location.search);
    return fields.flatMap((field) => {
      const value = query.get(field.name) ?? "";
      field.value = (field.name === "target" && matcher.targetOf(value)) || value;
      if (field.selectedIndex !== -1) return [];
      field.value = "";
      return [`This manual has no ${LABELS[field.name]} “${value}”, so that filter is off.`];
    });
  }

  /** A permanent link is the first page with an entry's anchor, so it outlives the entry's page and chapter. */
  function readFragment() {
    const wanted = new URLSearchParams(`id=${location.hash.slice(1)}`).get("id");
    if (!wanted || document.getElementById(wanted)) return [];
    const { entries, exact } = matcher.search(wanted);
    const entry = index.entries.find(({ anchor }) => anchor === wanted) ?? (exact === 1 && entries[0]);
    if (!entry) return [`This manual has no entry “${wanted}”.`];
    location.replace(withFilters(hrefOf(entry)));
    return [];
  }

  function complain(complaints) {
    notice.textContent = complaints.join(" ");
    notice.hidden = complaints.length === 0;
  }

  let wasSearching = false;

  function read() {
    complain([...readQuery(), ...readFragment()]);
    wasSearching = isSearching();
    announce();
  }

  /** A search is one step in the history however much is typed, so Back leads to the page that it covered. */
  function write() {
    const url = new URL(location.href);
    url.search = new URLSearchParams(state());
    if (page === "index") url.hash = "";
    const { q, family } = state();
    const startsSearch = !wasSearching && (q || family || page === "index");
    history[startsSearch ? "pushState" : "replaceState"](null, "", url);
    wasSearching = isSearching();
    complain([]);
    announce();
  }

  function carryFilters(event) {
    const link = event.target.closest("a[href]");
    if (!link) return;
    link.dataset.plain ??= link.getAttribute("href");
    if (!/^(#|https?:)/.test(link.dataset.plain)) link.href = withFilters(link.dataset.plain);
  }

  form.addEventListener("input", write);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("click", carryFilters);
  addEventListener("auxclick", carryFilters);
  addEventListener("popstate", read);
  // Following this link would put its own fragment in place of the variant's.
  document.querySelector(".skip").addEventListener("click", (event) => {
    event.preventDefault();
    document.querySelector("main").focus();
  });
  // The scripts after this one must be listening by then.
  addEventListener("DOMContentLoaded", read);

  const menu = document.querySelector("nav");
  menu.scrollTop = (menu.querySelector("[aria-current]")?.offsetTop ?? 0) - menu.clientHeight / 2;
  globalThis.manual = { index, matcher, form, state, isSearching, write, complain, hrefOf, element };
})();
