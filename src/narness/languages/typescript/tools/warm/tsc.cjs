// What `tsc -p CONFIG --noEmit --incremental --listFiles` prints, or with `references` from_sources.cjs.
const { KeptProgram } = require("./programs.cjs");
const { Declined } = require("./declined.cjs");
const reads = require("./reads.cjs");

const STYLE = {
  getCanonicalFileName: (name) => name,
  getCurrentDirectory: process.cwd,
  getNewLine: () => "\n",
};

// The command goes on to the next kind only if there are none so far.
function diagnose(ts, builder, references) {
  const { declaration, composite } = builder.getCompilerOptions();
  const checksDeclarations =
    (declaration || composite) && parseFloat(ts.versionMajorMinor) >= 5.6 && !references;
  let found = builder.getSyntacticDiagnostics();
  if (!found.length) found = [...builder.getOptionsDiagnostics(), ...builder.getGlobalDiagnostics()];
  if (!found.length) found = builder.getSemanticDiagnostics();
  if (!found.length && checksDeclarations) found = builder.getDeclarationDiagnostics();
  return ts.sortAndDeduplicateDiagnostics([...builder.getConfigFileParsingDiagnostics(), ...found]);
}

module.exports = (ts) => {
  const projects = new Map();

  return ({ config, tsBuildInfoFile, references }) => {
    const key = `${references} ${tsBuildInfoFile}`;
    if (!projects.has(key)) {
      const options = { noEmit: true, emitDeclarationOnly: false, incremental: true, tsBuildInfoFile };
      const jsDocParsingMode = ts.JSDocParsingMode?.ParseForTypeErrors;
      projects.set(key, { kept: new KeptProgram(ts, config, { options, references, jsDocParsingMode }) });
    }
    const project = projects.get(key);
    const { kept } = project;
    const parsed = kept.refresh();
    if (!parsed) throw new Declined(`${config} cannot be read`);
    if (parsed.options.explainFiles) throw new Declined("`explainFiles` is set");
    if (!references && parsed.projectReferences?.length)
      throw new Declined("a referenced project is missing");
    const program = kept.program();
    const isFirst = !project.builder;
    // The build info carries the work over from the command, and to it and the next server.
    const earlier =
      project.builder ?? reads.within(null, () => ts.readBuilderProgram(parsed.options, kept.host));
    const found = kept.watching(() => {
      const problems = program.getConfigFileParsingDiagnostics();
      project.builder = ts.createEmitAndSemanticDiagnosticsBuilderProgram(
        program,
        kept.host,
        earlier,
        problems,
      );
      return diagnose(ts, project.builder, references);
    });
    if (isFirst) reads.within(null, () => project.builder.emit());
    const files = program.getSourceFiles().map((file) => `${file.fileName}\n`);
    return { code: found.length ? 1 : 0, stdout: ts.formatDiagnostics(found, STYLE) + files.join("") };
  };
};
