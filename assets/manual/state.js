// A page's address holds all of its state: the search and the filters in its query, and an entry in its fragment.
// This keeps the address and the form in step, and gives the other scripts `manual`. Its `index` and `matcher` are absent
// until the index has loaded. What Back and reload must also restore is in `history.state`.
(() => {
  /** These follow the reader from page to page. The rest of the form belongs to one search. */
  const LASTING = ["target", "ptx"];
  const LABELS = { family: "family", target: "target", ptx: "PTX version" };
  const { root, page } = document.documentElement.dataset;
  const form = document.querySelector("form");
  const fields = [...form.elements];
  const notice = document.getElementById("notice");

  const state = () => Object.fromEntries(fields.map(({ name, value }) => [name, value]).filter(([, v]) => v.trim()));
  const hrefOf = ({ operation, anchor }) => `${root}${manual.index.operations[operation].path}.html#${anchor}`;
  const announce = () => dispatchEvent(new Event("manual:change"));
  const remember = (values) => history.replaceState({ ...history.state, ...values }, "");
  const filters = () => [state().target, state().ptx && `PTX ${state().ptx}`].filter(Boolean).join(" with ");
  const runs = (entry) => manual.matcher.runs(entry, form.elements.target?.value, form.elements.ptx?.value);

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
    const lasting = Object.entries(state()).filter(([name]) => LASTING.includes(name));
    const isHome = url.href === new URL(`${root}index.html`, location.href).href;
    if (isHome && lasting.length > 0) url.hash = "content";
    for (const [name, value] of lasting) if (!url.searchParams.has(name)) url.searchParams.set(name, value);
    return url.href;
  }

  /** Gives a complaint for each value that the form does not offer. */
  function readQuery() {
    const query = new URLSearchParams(location.search);
    return fields.flatMap((field) => {
      const value = query.get(field.name) ?? "";
      field.value = (field.name === "target" && manual.matcher?.targetOf(value)) || value;
      if (field.selectedIndex !== -1) return [];
      field.value = "";
      return manual.index ? [`This manual has no ${LABELS[field.name]} “${value}”, so that filter is off.`] : [];
    });
  }

  /** A permanent link is the first page with an entry's anchor, so it outlives the entry's page and chapter. */
  function readFragment() {
    const wanted = new URLSearchParams(`id=${location.hash.slice(1)}`).get("id");
    const { index, matcher } = manual;
    if (!index || !wanted || document.getElementById(wanted)) return [];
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
    history[startsSearch ? "pushState" : "replaceState"]({ narrow: history.state?.narrow }, "", url);
    wasSearching = isSearching();
    complain([]);
    announce();
  }

  /** What was typed or chosen before this script ran wins over the address. */
  function start() {
    const early = state();
    takeIndex();
    read();
    for (const [name, value] of Object.entries(early)) form.elements[name].value = value;
    if (Object.keys(early).length > 0) write();
    document.addEventListener("load", () => takeIndex() && read(), true);
  }

  /** Tells whether the index has only now arrived. */
  function takeIndex() {
    const { manualEntries: index, manualSearch } = globalThis;
    if (manual.index || !index || !manualSearch) return false;
    Object.assign(manual, { index, matcher: new manualSearch.Matcher(index) });
    return true;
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
  addEventListener("DOMContentLoaded", start);

  const menu = document.querySelector("nav");
  menu.scrollTop = (menu.querySelector("[aria-current]")?.offsetTop ?? 0) - menu.clientHeight / 2;
  const manual = { form, state, filters, runs, isSearching, write, remember, complain, hrefOf, element };
  globalThis.manual = manual;
})();
