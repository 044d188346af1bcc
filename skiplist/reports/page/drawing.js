// One entry as elements. Users' text goes in only as text nodes.

// The page is all ASCII, since Windows PowerShell recodes what it redirects.
const SIGNS = {failing: "\u2715", partial: "\u00b1", flaky: "~", recovering: "?", unproven: "?", absent: "\u2205", passed: "\u2713"};
const DOT = " \u00b7 ";
const NIGHTS = {p: "passed", f: "failed", m: "passed and failed", s: "skipped or not finished", " ": "no result"};
const TAGS = {removed: data.applied ? "removed" : "would be removed", closed: "issue closed"};

const hasLists = entries.some(entry => entry.about.list !== entries[0].about.list);
const number = value => value.toLocaleString("en");
const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), typeof properties === "string" ? {className: properties} : properties);
  for (const child of children.flat(Infinity)) if (child) made.append(child);
  return made;
}

const link = (text, url) => url ? element("a", {href: url, title: url, rel: "noreferrer"}, text) : text;
const prose = text => text.split("`").map((part, n) => n % 2 ? element("code", "", part) : part);
const fact = (name, ...parts) => element("p", "", element("b", "", `${name}: `), parts);

function age({days, ageNote}) {
  if (days === null) return ["no age: ", prose(ageNote)];
  return ageNote ? `${count(days, "day")} or more: ${ageNote}` : count(days, "day");
}

function platformTag(state, platforms) {
  const names = platforms.map(name => name || "unlabelled").join(", ");
  const title = `${state}: ${names}`;
  const text = platforms.length > 5 ? `${platforms.length} platforms` : names;
  return element("span", {className: `tag ${state}`, title, role: "img", ariaLabel: title}, `${SIGNS[state]} ${text}`);
}

function platformTags({standings}) {
  return Object.keys(SIGNS).map(state => {
    const platforms = standings.filter(x => x.state === state && x.platform).map(x => x.platform);
    return platforms.length > 0 && platformTag(state, platforms);
  });
}

// In a line: the worst error that keeps an entry, or the reason of one that can go.
function gist(entry) {
  if (entry.isApart) return entry.cause;
  if (entry.tags[0] === "stale") return entry.about.reason.map(([text]) => text).join("");
  const failing = entry.standings.flatMap(standing => standing.tests).filter(test => !test.isProven);
  if (!failing.length || entry.tags[0] === "unverified") return entry.cause;
  const errors = failing.map(test => test.errors[0]);
  const [outcome, message] = errors.find(([outcome]) => ["crashed", "timeout"].includes(outcome)) ?? errors[0];
  const tests = new Set(failing.map(test => test.name)).size;
  return `${tests > 1 ? `${number(tests)} tests; one ` : ""}${outcome}${message && `: ${message}`}`;
}

function strip(platform, marks) {
  if (!marks.trim()) return null;
  const nights = data.nights[platform];
  const cells = [...marks].map((mark, n) => element("i", {className: mark, title: `${nights[n]}: ${NIGHTS[mark]}`}));
  const ariaLabel = `Failed on ${marks.replace(/[^fm]/g, "").length} of ${count(marks.length, "night")}`;
  return element("div", {className: "strip", role: "img", ariaLabel}, cells);
}

function failedTest({platform, strip: whole}, {name, isProven, errors, strip: own}) {
  const told = errors.map(([outcome, message, times]) =>
    element("div", "", element("b", "", outcome), times > 1 && ` ${number(times)} times`, message && `: ${message}`));
  return element("li", "", element("code", "", name), isProven && " (it passes now)", told, own !== whole && strip(platform, own));
}

function evidence(standing) {
  const {platform, detail, past, sources, tests} = standing;
  const nights = data.nights[platform];
  const span = standing.strip.trim() && `Nights: ${nights[0]} to ${nights.at(-1)}. `;
  return element("section", "",
    element("p", "", platformTag(standing.state, [platform]), " ", detail),
    strip(platform, standing.strip),
    element("p", "soft", past && `${past}. `, span, sources && `Last seen in ${sources}.`),
    tests.length > 0 && element("ul", "", tests.map(test => failedTest(standing, test))));
}

function detail(entry) {
  const {list, guard, code, reason} = entry.about;
  return element("div", "detail",
    entry.isApart && fact("Why", entry.cause),
    entry.step && fact("Next", prose(entry.step)),
    entry.command && element("pre", "", entry.command),
    fact("Written in", `${list}, line ${entry.line}`, guard && [", if ", element("code", "", guard)]),
    code && element("pre", "", code),
    reason.length > 0 && fact("Reason", element("span", "reason", reason.map(([text, url]) => link(text, url)))),
    entry.lacking && fact("No results on", entry.lacking),
    Object.keys(SIGNS).map(state => entry.standings.filter(x => x.state === state).map(evidence)));
}

function row(entry, isOpen) {
  const [verdict] = entry.tags;
  const {home, list, issues} = entry.about;
  const isRemoved = entry.tags.includes("removed");
  const cited = issues.map(issue => [DOT, link(issue.topic, issue.url), issue.isClosed && " (closed)"]);
  return element("li", "entry",
    element("button", {className: "name", type: "button", value: entry.id, ariaExpanded: isOpen}, entry.pattern),
    element("div", "about", home, hasLists && list !== home && `${DOT}in ${list}`, cited, element("div", "cause", gist(entry))),
    element("div", "verdict", element("span", `tag ${verdict}`, verdict), isRemoved && element("small", "", TAGS.removed)),
    element("div", "platforms", platformTags(entry)),
    element("div", "age", age(entry)),
    isOpen && detail(entry));
}
