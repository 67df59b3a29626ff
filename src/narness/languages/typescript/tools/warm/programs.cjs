// A tsconfig's program, made again for each question from the parsed files that have not changed.
const path = require("node:path");
const { Ledger } = require("./ledger.cjs");
const reads = require("./reads.cjs");

class KeptProgram {
  #ledger = new Ledger();
  #sources = new Map();
  #program;

  // `references` says whether to read referenced projects, from their sources.
  constructor(ts, config, { options, references, jsDocParsingMode }) {
    Object.assign(this, { ts, config, options, references, jsDocParsingMode });
  }

  // Returns the parsed tsconfig, or nothing if it cannot be read.
  refresh() {
    const changes = this.#ledger.changes();
    for (const { file } of changes) this.#sources.delete(file);
    const isSettings = ({ file }) => !/\.[cm]?[jt]sx?$/.test(file);
    const isEdit = (change) => change.kind === "content" && change.value && !isSettings(change);
    if (this.parsed && changes.every(isEdit)) {
      this.isCurrent &&= !changes.length;
      return this.parsed;
    }
    if (changes.some((change) => change.kind === "content" && isSettings(change))) this.#sources.clear();
    // Without the old program, every import is resolved afresh.
    this.#program = undefined;
    this.isCurrent = false;
    const system = { ...this.ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
    const earlier = JSON.stringify(this.parsed?.options);
    this.parsed = this.watching(() =>
      this.ts.getParsedCommandLineOfConfigFile(this.config, this.options, system),
    );
    if (JSON.stringify(this.parsed?.options) !== earlier) this.#sources.clear();
    return this.parsed;
  }

  // As of the last `refresh`.
  program() {
    if (!this.isCurrent) {
      const { ts, parsed } = this;
      this.#program = this.watching(() =>
        ts.createProgram({
          host: (this.host = this.#newHost()),
          oldProgram: this.#program,
          options: parsed.options,
          rootNames: parsed.fileNames,
          projectReferences: this.references ? parsed.projectReferences : undefined,
          configFileParsingDiagnostics: ts.getConfigFileParsingDiagnostics(parsed),
        }),
      );
      this.isCurrent = true;
    }
    return this.#program;
  }

  watching(action) {
    return reads.within(this.#ledger, action);
  }

  #newHost() {
    const host = this.ts.createIncrementalCompilerHost(this.parsed.options);
    const parse = host.getSourceFile;
    host.jsDocParsingMode = this.jsDocParsingMode;
    host.useSourceOfProjectReferenceRedirect = () => this.references;
    host.getSourceFile = (name, how, onError, isNew) => {
      const file = path.resolve(name);
      const kept = this.#sources.get(file);
      if (kept && !isNew && kept.impliedNodeFormat === how.impliedNodeFormat) return kept;
      this.#sources.set(file, parse(name, how, onError, isNew));
      return this.#sources.get(file);
    };
    return host;
  }
}

module.exports = { KeptProgram };
