// Stands in for jest's `testRunner`, and runs the real one under the probe.
const { Probe, listen } = require("./narness_probe.cjs");

const measured = process.env.NARNESS_MEASURED;

listen();

module.exports = async (settings, config, environment, runtime, test, ...rest) => {
  const runner = require(config.narnessTestRunner);
  // As under `--onlyChanged`. No option narrows coverage without overriding the project's own patterns.
  if (measured && runtime._coverageOptions) runtime._coverageOptions.changedFiles = new Set(JSON.parse(measured));
  const isListening = settings.collectCoverage && settings.coverageProvider === "v8";
  const probe = new Probe(test, environment.global, isListening);
  try {
    return await (runner.default ?? runner)(settings, config, environment, runtime, test, ...rest);
  } finally {
    probe.end();
  }
};
