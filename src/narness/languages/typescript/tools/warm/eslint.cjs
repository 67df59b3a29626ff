// What `eslint --format=json-with-metadata FILES` reports.
const fs = require("node:fs");
const path = require("node:path");
const { Declined } = require("./declined.cjs");
const reads = require("./reads.cjs");
const typed = require("./typed_rules.cjs");

const OWN_CODE = `${path.dirname(path.dirname(fs.realpathSync(process.argv[1])))}/lib/`;

function isReadByEslint() {
  const frames = new Error().stack.split("\n").slice(1);
  return frames.find((frame) => !frame.includes(__dirname))?.includes(OWN_CODE);
}

module.exports = async ({ loadESLint }) => {
  const ESLint = await loadESLint();
  let eslint;

  return async ({ files, cacheLocation }) => {
    // eslint keeps nothing of the files that it lints. A plugin that reads one of them may.
    const linted = new Set(files.map((file) => path.resolve(file)));
    reads.exempt((file) => linted.has(file) && isReadByEslint());
    eslint ??= new ESLint({ cacheLocation });
    typed.begin();
    const results = await eslint.lintFiles(files);
    if (typed.needsCommand())
      throw new Declined("only the command can tell which types a file is linted with");
    return { results, metadata: { rulesMeta: eslint.getRulesMetaForResults(results) } };
  };
};
