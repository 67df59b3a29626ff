// A reporter for Node's own runner that writes down what became of each test.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";

const FILTERS = /--test-(only|name-pattern|skip-pattern)/;

export default async function* report(events) {
  const cases = [];
  const printed = new Map(); // by file
  const waiting = new Map(); // by file, how many tests have not ended
  const open = []; // the tests around the current one, each with where its own cases start
  for await (const { type, data } of events) {
    const file = data?.file && resolve(data.file.startsWith("file:") ? fileURLToPath(data.file) : data.file);
    const isFile = data?.nesting === 0 && typeof data.name === "string" && resolve(data.name) === file;
    const wait = (more) => file && !isFile && waiting.set(file, (waiting.get(file) ?? 0) + more);
    if (type === "test:stderr") printed.set(file, (printed.get(file) ?? "") + data.message);
    if (type === "test:enqueue") wait(1);
    if (type === "test:start") open.splice(data.nesting, Infinity, { name: data.name, from: cases.length });
    if (type === "test:diagnostic" && data.message.startsWith("Error: ")) printed.set("late", data.message);
    if (type !== "test:pass" && type !== "test:fail") continue;
    wait(-1);
    const titles = [...open.slice(0, data.nesting).map(({ name }) => name), data.name];
    const inner = cases.slice(open[data.nesting]?.from ?? cases.length);
    const entry = { file: file ?? resolve("package.json"), titles: isFile ? [] : titles, line: data.line };
    const error = data.details?.error;
    if (isSet(data.skip) || isSet(data.todo)) {
      // Node does not fail the run for what is inside such a test either.
      if (isSet(data.todo)) for (const each of inner) each.outcome = "skipped";
      cases.push({ ...entry, outcome: "skipped" });
    } else if (type === "test:pass") {
      if (data.details?.type !== "suite") cases.push({ ...entry, outcome: "passed" });
    } else if (isFile) {
      cases.push({ ...entry, outcome: "failed", ...describe(error), died: true });
    } else if (error?.failureType !== "subtestsFailed" || !inner.some(({ outcome }) => outcome === "failed")) {
      // What a failed hook kept from running is not at fault.
      for (const each of inner) if (each.cancelled && error?.failureType === "hookFailed") each.outcome = "skipped";
      const cancelled = error?.failureType === "cancelledByParent";
      cases.push({ ...entry, outcome: "failed", ...describe(error), cancelled });
    }
  }
  for (const entry of cases.filter(({ died }) => died)) {
    const hasTests = cases.some(({ file, titles }) => file === entry.file && titles.length);
    const said = printed.get(entry.file) ?? (hasTests ? printed.get("late") : undefined);
    if (said) Object.assign(entry, crash(said));
    if (!hasTests && !entry.message.startsWith("AssertionError")) entry.outcome = "broken";
    waiting.delete(entry.file);
  }
  const isFiltered = FILTERS.test([...process.execArgv, process.env.NODE_OPTIONS].join(" "));
  const isCut = ([file, left]) => left > 0 && !isFiltered && !cases.some((each) => each.file === file && each.outcome === "failed");
  const cut = Object.fromEntries([...waiting].filter(isCut));
  writeFileSync(process.env.NARNESS_REPORT, JSON.stringify({ cases, unhandled: [], cut }));
}

function isSet(mark) {
  return mark !== undefined && mark !== false;
}

function describe(error) {
  const cause = error?.cause ?? error;
  const message = cause?.message === undefined ? (typeof cause === "string" ? cause : inspect(cause)) : `${cause.name ?? "Error"}: ${cause.message}`;
  const isBare = cause?.generatedMessage === false && cause.expected !== undefined && cause.expected !== true;
  const values = isBare ? `\nexpected: ${inspect(cause.expected)}\nactual: ${inspect(cause.actual)}` : "";
  return { message: message + values, stack: cause?.stack };
}

// Node prints the place of a syntax error before the error, and not in its stack.
function crash(said) {
  const from = Math.max(said.search(/^\w*Error\b/m), 0);
  const place = said.match(/^((?:file:\/\/)?\/.*:\d+)$/m);
  return { message: said.slice(from).split(/\n\s+at /)[0], stack: `${place ? `at ${place[1]}:1\n` : ""}${said}` };
}
