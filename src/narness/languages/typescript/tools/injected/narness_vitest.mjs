// A vitest reporter that keeps a run whole and read-only, and writes down what became of each test.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";

const BAIL = Number(process.env.NARNESS_BAIL ?? 0); // only a mutant's run stops at a failure

export default class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    for (const { config } of [vitest, ...vitest.projects]) {
      config.bail = BAIL;
      config.allowOnly = true;
      config.includeTaskLocation = true;
      config.snapshotOptions.updateSnapshot = "none";
    }
    const { NARNESS_PROBE: probe, NARNESS_FIRST: first, NARNESS_MEASURED: measured } = process.env;
    if (probe && [vitest, ...vitest.projects].every(({ config }) => isIsolated(config))) {
      for (const { config } of vitest.projects) config.setupFiles = [probe, ...config.setupFiles];
      if (first) startWith(vitest.config.sequence, JSON.parse(first));
    }
    if (measured && vitest.coverageProvider) measureOnly(vitest.coverageProvider, JSON.parse(measured));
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

function startWith(sequence, files) {
  const isLater = (spec) => !files.includes(spec.moduleId ?? spec[1]);
  sequence.sequencer = class extends sequence.sequencer {
    async sort(specs) {
      return [...(await super.sort(specs))].sort((one, other) => isLater(one) - isLater(other));
    }
  };
}

// An option would override the project's own patterns. Before vitest 4, `testExclude` applies them.
function measureOnly(provider, files) {
  const [owner, name] = provider.testExclude ? [provider.testExclude, "shouldInstrument"] : [provider, "isIncluded"];
  const isIncluded = owner[name]?.bind(owner);
  const isWanted = (file) => files.includes(resolve(owner.cwd ?? "", file.split("?")[0]));
  if (isIncluded) owner[name] = (file, ...rest) => isWanted(file) && isIncluded(file, ...rest);
}

// Files that share their modules may use what another one computed.
function isIsolated({ pool, isolate, browser, poolOptions, poolMatchGlobs }) {
  const own = poolOptions?.[pool] ?? {};
  const isShared = isolate === false || own.isolate === false || own.singleFork || own.singleThread;
  return ["forks", "threads"].includes(pool) && !isShared && !browser?.enabled && !poolMatchGlobs?.length;
}

// Before vitest 3, the tests after a failed hook are left as if still to run.
function* casesOf(file, task, titles, unrun = BAIL ? "skipped" : "unfinished") {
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
  return isLong ? differences(diff) : [`expected: ${expected}`, `actual: ${actual}`];
}

// The lines that differ. Up to two equal lines between them stay, since they show that something moved.
function differences(diff) {
  const kept = [];
  let equal = [];
  for (const line of diff.split("\n").map(unpainted)) {
    if (/^[-+]/.test(line)) {
      const isInside = kept.length && kept.at(-1) !== "+ Received";
      kept.push(...(!isInside ? [] : equal.length > 2 ? ["  ..."] : equal), line);
      equal = [];
    } else equal.push(line.replace(/^\x1b\[2m(.*)\x1b\[22m$/, "$1"));
  }
  return kept;
}

// Without vitest's colour for the line and its highlights. Colours within the compared values stay.
function unpainted(line) {
  return line.replace(/^\x1b\[3\dm(.*)\x1b\[39m$/, "$1").replace(/\x1b\[2?7m/g, "");
}
