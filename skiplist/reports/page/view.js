// The view is the URL's fragment, such as #issue=4947&sort=oldest. Controls change it, and it is drawn.

const PAGE = 100;
const EVERY = {key: "All files", issue: "All issues", list: "All lists"};
const FILTERS = ["q", ...Object.keys(FACETS)];
const $ = id => document.getElementById(id);
const fields = $("filters").elements;
const current = () => new URLSearchParams(location.hash.slice(1));
const pageOf = view => Math.max(parseInt(view.get("page")) || 1, 1);
const everything = select(new URLSearchParams()).counts;
let isTyping = false;

function go(view, replaces) {
  // A browser may refuse when the URL changes very often, or in a sandbox.
  try {
    history[replaces ? "replaceState" : "pushState"](null, "", `#${view}`);
  } catch {
    location.hash = view;
  }
}

// Sets some of the view, and goes back to the first page.
function change(values, replaces = false) {
  const view = current();
  for (const [name, value] of Object.entries({page: "", open: "", ...values})) {
    view.delete(name);
    for (const one of [value].flat().filter(Boolean)) view.append(name, one);
  }
  go(view, replaces);
  isTyping = "q" in values && Boolean(values.q);
  draw();
}

const toggled = (values, value) => values.includes(value) ? values.filter(x => x !== value) : [...values, value];

function drawChoices(name, counts, value) {
  const choices = [...new Set([...counts.keys(), value])].filter(Boolean).sort(byName);
  const options = choices.map(x => new Option(counts.has(x) ? `${x} (${number(counts.get(x))})` : x, x));
  fields[name].replaceChildren(element("option", {value: ""}, EVERY[name]));
  for (const option of options) fields[name].append(option);
  fields[name].value = value;
  fields[name].parentNode.hidden = !value && everything[name].size < (name === "issue" ? 1 : 2);
}

function rows(shown, chosen, view) {
  const open = view.getAll("open");
  const heading = HEADINGS.get(view.get("sort"));
  const sizes = new Map();
  for (const name of heading ? chosen.map(heading) : []) sizes.set(name, (sizes.get(name) ?? 0) + 1);
  return shown.flatMap((entry, n) => {
    const own = row(entry, open.includes(String(entry.id)));
    if (!heading || (n && heading(shown[n - 1]) === heading(entry))) return [own];
    const size = element("span", "soft", ` ${count(sizes.get(heading(entry)), "entry", "entries")}`);
    return [element("li", "heading", element("h2", "", heading(entry) || "No issue", size)), own];
  });
}

function draw() {
  const view = current();
  const {chosen, counts} = select(view);
  for (const button of $("tags").children) {
    button.textContent = `${number(counts.show.get(button.value) ?? 0)} ${TAGS[button.value] ?? button.value}`;
    button.ariaPressed = view.getAll("show").includes(button.value);
  }
  for (const name in EVERY) drawChoices(name, counts[name], view.get(name) ?? "");
  for (const name of ["q", "sort"]) fields[name].value = view.get(name) ?? "";

  const isFiltered = FILTERS.some(name => view.get(name));
  const total = count(entries.length, "entry", "entries");
  $("count").value = isFiltered ? `${number(chosen.length)} of ${total}` : total;
  $("clear").hidden = !isFiltered;
  const pages = Math.max(Math.ceil(chosen.length / PAGE), 1);
  const page = Math.min(pageOf(view), pages);
  const shown = sorted(chosen, view.get("sort")).slice((page - 1) * PAGE, page * PAGE);
  $("entries").replaceChildren(...rows(shown, chosen, view));
  $("page").textContent = `Page ${number(page)} of ${number(pages)}`;
  $("pages").hidden = pages === 1;
  Object.assign($("previous"), {disabled: page === 1, value: page - 1});
  Object.assign($("next"), {disabled: page === pages, value: page + 1});
}

for (const tag of ["removed", ...data.verdicts, "closed"].filter(x => everything.show.has(x))) {
  const onclick = () => change({show: toggled(current().getAll("show"), tag)});
  $("tags").append(element("button", {className: `tag ${tag}`, type: "button", value: tag, onclick}));
}
$("entries").classList.toggle("unlabelled", !Object.keys(data.nights).some(Boolean));

// A search is one step of the history, however many keys it takes.
$("filters").oninput = ({target}) => change({[target.name]: target.value}, isTyping && target.name === "q");
$("filters").onsubmit = event => event.preventDefault();
$("clear").onclick = () => {
  change(Object.fromEntries(FILTERS.map(name => [name, ""])));
  $("count").focus();
};
$("previous").onclick = $("next").onclick = ({target}) => {
  change({page: target.value});
  $("count").focus();
  $("status").scrollIntoView();
};
$("entries").onclick = ({target}) => {
  if (!target.matches(".name")) return;
  const view = current();
  const wasOpen = target.ariaExpanded === "true";
  view[wasOpen ? "delete" : "append"]("open", target.value);
  go(view, true);
  target.ariaExpanded = !wasOpen;
  if (wasOpen) target.parentNode.lastChild.remove();
  else target.parentNode.append(detail(entries[target.value]));
};
onpopstate = () => {
  isTyping = false;
  draw();
};
draw();
document.querySelector(".detail")?.parentNode.scrollIntoView();
