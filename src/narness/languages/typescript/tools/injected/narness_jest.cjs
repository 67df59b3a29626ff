// A jest reporter that writes down what became of each test.
const { randomUUID } = require("node:crypto");
const { writeFileSync } = require("node:fs");

const RUNNER = /\bjest-runner(\/|$)/;
const FRAMEWORK = /\/node_modules\/jest-(circus|jasmine2)\//;
const PARSING_ADVICE = /^.*Jest encountered an unexpected token.*?Details:\S*/s;

module.exports = class Reporter {
  constructor({ coverageThreshold = {} }) {
    // Thresholds are for narness to judge. Left in place, they would fail a run of the affected tests.
    this.threshold = coverageThreshold.global?.lines;
    for (const key of Object.keys(coverageThreshold)) delete coverageThreshold[key];
  }

  onTestFileStart({ context, path }) {
    const { NARNESS_PROBE: probe, NARNESS_USES: folder, NARNESS_MEASURED: measured } = process.env;
    const { config, hasteFS } = context;
    if (!probe || config.narnessTestRunner) return;
    if (!(RUNNER.test(config.runner) && FRAMEWORK.test(config.testRunner))) {
      // Another of jest's projects may run the same file under the probe, which then sees only a part.
      const unseen = { test: path, spawns: true, read: [], quoted: [], loaded: [] };
      return writeFileSync(`${folder}/${randomUUID()}.json`, JSON.stringify(unseen));
    }
    context.config = Object.freeze({ ...config, testRunner: probe, narnessTestRunner: config.testRunner });
    if (!measured) return;
    // Or jest would instrument each file that no test loaded.
    const matching = hasteFS.matchFilesWithGlob.bind(hasteFS);
    const wanted = JSON.parse(measured);
    hasteFS.matchFilesWithGlob = (...args) => new Set([...matching(...args)].filter((file) => wanted.includes(file)));
  }

  onRunComplete(_contexts, { testResults, runExecError }) {
    const cases = testResults.flatMap((file) => [...casesOf(file)]);
    const unhandled = runExecError ? [describe(runExecError.stack || runExecError.message)] : [];
    writeFileSync(
      process.env.NARNESS_REPORT,
      JSON.stringify({ cases, unhandled, threshold: this.threshold }),
    );
  }
};

function* casesOf({ testFilePath, displayName, testExecError, failureMessage, testResults }) {
  const entry = { file: testFilePath, group: displayName?.name };
  if (testExecError) {
    const outcome = testResults.length ? "failed" : "broken";
    const said = testExecError.stack || testExecError.message || failureMessage;
    yield { ...entry, titles: [], outcome, ...describe(said), stack: `${said}\n${failureMessage}` };
  }
  for (const { ancestorTitles, title, status, location, failureMessages } of testResults) {
    const outcome = status === "passed" || status === "failed" ? status : "skipped";
    yield {
      ...entry,
      titles: [...ancestorTitles, title],
      outcome,
      line: location?.line,
      ...describe(failureMessages[0]),
    };
  }
}

function describe(said = "") {
  return { message: said.replace(PARSING_ADVICE, "").split(/\n\s+at /)[0], stack: said };
}
