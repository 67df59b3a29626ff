// A mocha reporter that writes down what became of each test. Mocha loads it before the tests, so it also
// keeps one broken file from stopping the others, and leaves out the tests that were not chosen.
const { readFileSync, realpathSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { resolve } = require("node:path");
const { inspect } = require("node:util");

const exported = createRequire(realpathSync(process.argv[1]))("mocha");
const Mocha = exported.default ?? exported;
const { NARNESS_REPORT, NARNESS_CHOSEN } = process.env;
const chosen = new Set(JSON.parse(readFileSync(NARNESS_CHOSEN, "utf8")));
const broken = new Map();
const results = new Map(); // by test or hook
let declared = [];
let filtered = false;

const { loadFiles, loadFilesAsync } = Mocha.prototype;
let isLoaded = false; // a test may start a Mocha of its own

Mocha.prototype.loadFiles = function (...args) {
  if (isLoaded) return loadFiles.apply(this, args);
  for (const file of oneByOne(this)) {
    try {
      loadFiles.apply(this, args);
    } catch (error) {
      broken.set(file, error);
    }
  }
};

if (loadFilesAsync) {
  Mocha.prototype.loadFilesAsync = async function (...args) {
    if (isLoaded) return loadFilesAsync.apply(this, args);
    for (const file of oneByOne(this)) await loadFilesAsync.apply(this, args).catch((error) => broken.set(file, error));
  };
}

// Every file is loaded, since any may set up what the chosen ones need.
function* oneByOne(mocha) {
  isLoaded = true;
  const { files, suite: root } = mocha;
  const hooks = () => [root._beforeAll, root._beforeEach, root._afterEach, root._afterAll].flat().length;
  let isWhole = chosen.size === 0;
  for (const name of files) {
    const [file, hooksBefore, before] = [resolve(name), hooks(), root.total()];
    mocha.files = [name];
    yield file;
    const setsUp = hooks() > hooksBefore || (root.total() === before && !broken.has(file));
    isWhole ||= chosen.has(file) && setsUp;
  }
  mocha.files = files;
  filtered = Boolean(mocha.options.grep);
  const isWanted = (file) => isWhole || chosen.has(file);
  declared = keep(root, ({ file }) => !file || (isWanted(resolve(file)) && !broken.has(resolve(file))));
}

function keep(suite, isKept) {
  suite.tests = suite.tests.filter(isKept);
  return [...suite.tests, ...suite.suites.flatMap((inner) => keep(inner, isKept))];
}

module.exports = function Reporter(runner) {
  const record = (outcome) => (test, error) => {
    const key = test._retriedTest ?? test;
    if (results.get(key)?.outcome === "failed") return;
    results.set(key, { ...entryOf(test, error), outcome, ...(outcome === "failed" && describe(error)) });
  };
  runner.on("pass", record("passed"));
  runner.on("pending", record("skipped"));
  runner.on("fail", record("failed"));
  // At the exit, since a test can still fail after the run has ended.
  runner.once("end", () => process.prependListener("exit", write));
};

function write() {
  const unrun = declared.filter((test) => !results.has(test));
  const cases = [
    ...results.values(),
    ...unrun.map((test) => ({ ...entryOf(test), outcome: "skipped" })),
    ...[...broken].map(([file, error]) => ({ file, titles: [], outcome: "broken", ...describe(error) })),
  ];
  const unhandled = cases.filter(({ file, outcome }) => !file && outcome === "failed");
  writeFileSync(NARNESS_REPORT, JSON.stringify({ cases: cases.filter(({ file }) => file), unhandled, filtered }));
}

// A hook goes by its suite. One at the root has no file, so its error's first frame gives it one.
function entryOf(test, error) {
  const frame = String(error?.stack).match(/^\s+at .*?\(?(?:file:\/\/)?([^\s(]+):\d+:\d+\)?$/gm) ?? [];
  const thrower = frame.find((line) => !/node_modules|node:/.test(line))?.match(/(?:file:\/\/)?([^\s(]+):\d+:\d+/)[1];
  const file = (test.parent?.root && test.type === "hook" ? thrower : test.file) ?? test.parent?.file ?? thrower;
  const titles = test.type === "test" ? [test.title] : [];
  for (let suite = test.parent; suite && !suite.root; suite = suite.parent) {
    if (!broken.has(suite.file)) titles.unshift(suite.title);
  }
  const label = test.type === "test" ? undefined : (test.originalTitle ?? test.title);
  return { file: file && resolve(file), titles, label };
}

function describe(error) {
  const headline = error?.message === undefined ? inspect(error) : `${error.name ?? "Error"}: ${error.message}`;
  const hasValues = error?.showDiff !== false && error?.expected !== undefined && !error.generatedMessage;
  const values = hasValues ? [`expected: ${inspect(error.expected)}`, `actual: ${inspect(error.actual)}`] : [];
  // The place of a syntax error comes before the error, and not in its frames.
  const place = String(error?.stack).match(/^((?:file:\/\/)?\/.*:\d+)$/m);
  return { message: [headline, ...values].join("\n"), stack: `${place ? `at ${place[1]}:1\n` : ""}${error?.stack}` };
}
