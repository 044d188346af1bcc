// The entries, as page_data.py packs them, and which of them a view selects.

const data = JSON.parse(document.getElementById("data").textContent);
const numbered = new RegExp(`^(?:${data.numbered})$`);

function once(make) {
  const known = new Map();
  return key => known.get(key) ?? known.set(key, make(key)).get(key);
}

function reference(text) {
  const found = numbered.exec(text);
  return found && {repository: (found[1] ?? found[2] ?? "").toLowerCase(), number: Number(found[3])};
}

// A test of whether an entry cites an issue, by the rule of --issue.
function citing(text) {
  const wanted = reference(text);
  const fits = ({repository, number}) =>
    number === wanted.number && (!repository || !wanted.repository || repository === wanted.repository);
  return entry => entry.about.issues.some(issue => wanted ? issue.parsed && fits(issue.parsed) : issue.link === text);
}

const aboutAt = once(index => {
  const [list, keys, reason, cited, guard, code] = data.shared[index];
  const issues = cited.map(([link, topic, url, isClosed]) => ({link, topic, url, isClosed, parsed: reference(link)}));
  const topics = [...new Set(issues.map(issue => issue.topic))];
  const text = [list, ...keys, reason.map(([part]) => part).join(""), code].join("\n").toLowerCase();
  return {list, keys, home: keys.at(-1), reason, issues, topics, guard, code, text};
});

const standingAt = once(index => {
  const [platform, state, detail, past, sources, strip, failed] = data.shared[index];
  const tests = failed.map(([name, isProven, errors, strip]) => ({name, isProven, errors, strip}));
  const text = tests.flatMap(test => [test.name, ...test.errors.flatMap(error => error.slice(0, 2))]).join("\n").toLowerCase();
  return {platform, state, detail, past, sources, strip, tests, text};
});

const entries = data.entries.map(([pattern, line, about, verdict, age, standings], id) => {
  const [tags, cause, isApart, step, command, lacking] = data.shared[verdict];
  const [days, ageNote] = data.shared[age];
  return {
    id, pattern, line, tags, cause, isApart, step, command, lacking, days, ageNote,
    text: pattern.toLowerCase(), about: aboutAt(about), standings: standings.map(standingAt),
  };
});

// A word that names an issue, such as 312 or #312, means that issue and not 3126.
function matching(word) {
  if (reference(word)) return citing(word);
  const lower = word.toLowerCase();
  const has = part => part.text.includes(lower);
  return entry => has(entry) || has(entry.about) || entry.standings.some(has);
}

// For each filter, the values that an entry has.
const FACETS = {
  show: entry => entry.tags,
  key: entry => entry.about.keys,
  issue: entry => entry.about.topics,
  list: entry => [entry.about.list],
};

// The entries that a view selects. Each filter's counts are of those that the others leave.
function select(view) {
  const words = (view.get("q") ?? "").split(/\s+/).filter(Boolean).map(matching);
  const tests = Object.entries(FACETS).filter(([name]) => view.get(name)).map(([name, valuesOf]) => {
    const wanted = view.getAll(name);
    return [name, name === "issue" ? citing(wanted[0]) : entry => valuesOf(entry).some(x => wanted.includes(x))];
  });
  const names = Object.keys(FACETS);
  const counts = Object.fromEntries(names.map(name => [name, new Map()]));
  const chosen = [];
  for (const entry of entries) {
    if (!words.every(test => test(entry))) continue;
    const failed = tests.filter(([, test]) => !test(entry)).map(([name]) => name);
    if (!failed.length) chosen.push(entry);
    for (const name of failed.length > 1 ? [] : failed.length ? failed : names) {
      for (const value of FACETS[name](entry)) counts[name].set(value, (counts[name].get(value) ?? 0) + 1);
    }
  }
  return {chosen, counts};
}

const byName = new Intl.Collator("en", {numeric: true}).compare;
const urgency = entry =>
  entry.tags.includes("removed") ? -1 : 2 * data.verdicts.indexOf(entry.tags[0]) + !entry.standings.length;

// For the sorts that have headings, the one that an entry goes under.
const HEADINGS = new Map([
  ["file", entry => entry.about.home],
  ["issue", entry => entry.about.topics[0] ?? ""],
]);

// What has no age, or no issue, comes last.
function sorted(chosen, sort) {
  let rank = () => 0;
  if (HEADINGS.has(sort)) {
    const heading = HEADINGS.get(sort);
    const names = [...new Set(chosen.map(heading))].sort((a, b) => !a - !b || byName(a, b));
    const places = new Map(names.map((name, place) => [name, place]));
    rank = entry => places.get(heading(entry));
  } else if (sort === "oldest" || sort === "newest") {
    rank = entry => entry.days === null ? Number.MAX_VALUE : sort === "oldest" ? -entry.days : entry.days;
  }
  const keyed = chosen.map(entry => [rank(entry), urgency(entry), entry]);
  return keyed.sort((a, b) => a[0] - b[0] || a[1] - b[1]).map(row => row[2]);
}
