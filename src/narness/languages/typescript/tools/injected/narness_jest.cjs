// A jest reporter that writes down what became of each test.
const { writeFileSync } = require("node:fs");

const PARSING_ADVICE = /^.*Jest encountered an unexpected token.*?Details:\S*/s;

module.exports = class Reporter {
  constructor({ coverageThreshold = {} }) {
    // Thresholds are for narness to judge. Left in place, they would fail a run of the affected tests.
    this.threshold = coverageThreshold.global?.lines;
    for (const key of Object.keys(coverageThreshold)) delete coverageThreshold[key];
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
