// A vitest reporter that keeps a run whole and read-only, and writes down what became of each test.
import { writeFileSync } from "node:fs";

export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    for (const { config } of [vitest, ...vitest.projects]) {
      config.bail = 0;
      config.allowOnly = true;
      config.includeTaskLocation = true;
      config.snapshotOptions.updateSnapshot = "none";
    }
    // Thresholds are for narness to judge, and vitest's `autoUpdate` would rewrite the project's settings.
    const coverage = vitest.coverageProvider?.resolveOptions();
    if (coverage?.thresholds) {
      this.threshold = coverage.thresholds[100] ? 100 : coverage.thresholds.lines;
      coverage.thresholds = undefined;
    }
  }

  onTestRunEnd(_modules, errors) {
    this.onFinished(this.vitest.state.getFiles(), errors);
  }

  // Before vitest 3, the only hook.
  onFinished(files = [], errors = []) {
    const cases = files.flatMap((file) => [...casesOf(file, file, [])]);
    const unhandled = errors.map((error) => ({ file: error.VITEST_TEST_PATH, ...describe(error) }));
    writeFileSync(
      process.env.NARNESS_REPORT,
      JSON.stringify({ cases, unhandled, threshold: this.threshold }),
    );
  }
}

// Before vitest 3, the tests after a failed hook are left as if still to run.
function* casesOf(file, task, titles, unrun = "unfinished") {
  const state = task.result?.state ?? task.mode;
  const entry = { file: file.filepath, group: file.projectName, titles, line: task.location?.line };
  if (state === "fail" && task.result.errors?.length) {
    const outcome = task === file && !file.tasks.length ? "broken" : "failed";
    yield { ...entry, outcome, ...describe(task.result.errors[0]) };
    unrun = "skipped";
  } else if (!task.tasks) {
    const outcomes = { pass: "passed", fail: "failed", skip: "skipped", todo: "skipped" };
    yield { ...entry, outcome: outcomes[state] ?? unrun };
  }
  for (const child of task.tasks ?? []) yield* casesOf(file, child, [...titles, child.name], unrun);
}

function describe(error) {
  const headline = error.message === undefined ? String(error) : `${error.name ?? "Error"}: ${error.message}`;
  const frames = error.stacks?.map(({ file, line, column }) => `at ${file}:${line}:${column}`).join("\n");
  return { message: [headline, ...comparison(error)].join("\n"), stack: frames || error.stack };
}

function comparison({ expected, actual, diff }) {
  if (expected === actual) return [];
  const isLong = diff && `${expected}${actual}`.includes("\n");
  return isLong
    ? diff.split("\n").map(unpainted).filter((line) => /^[-+]/.test(line))
    : [`expected: ${expected}`, `actual: ${actual}`];
}

// Without vitest's colour for the line and its highlights. Colours within the compared values stay.
function unpainted(line) {
  return line.replace(/^\x1b\[3\dm(.*)\x1b\[39m$/, "$1").replace(/\x1b\[2?7m/g, "");
}
