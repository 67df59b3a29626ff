// `tsc -p CONFIG --noEmit --listFiles`, except that it reads referenced projects from their sources, as
// an editor does. tsc itself reads their build output, which may be missing or stale.
const [library, config, tsBuildInfoFile] = process.argv.slice(2);
const ts = require(library);

const style = {
  getCanonicalFileName: (name) => name,
  getCurrentDirectory: process.cwd,
  getNewLine: () => "\n",
};

function report(diagnostics) {
  process.stdout.write(ts.formatDiagnostics(diagnostics, style));
  process.exitCode = diagnostics.length ? 1 : 0;
}

const parsed = ts.getParsedCommandLineOfConfigFile(
  config,
  { noEmit: true, emitDeclarationOnly: false, incremental: true, tsBuildInfoFile },
  { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (diagnostic) => report([diagnostic]) },
);
if (parsed) {
  const host = ts.createIncrementalCompilerHost(parsed.options);
  host.useSourceOfProjectReferenceRedirect = () => true;
  const program = ts.createIncrementalProgram({
    host,
    options: parsed.options,
    rootNames: parsed.fileNames,
    projectReferences: parsed.projectReferences,
  });
  let found = program.getSyntacticDiagnostics();
  if (!found.length) found = [...program.getOptionsDiagnostics(), ...program.getGlobalDiagnostics()];
  if (!found.length) found = program.getSemanticDiagnostics();
  report([...ts.getConfigFileParsingDiagnostics(parsed), ...found]);
  program.emit(); // only the build info
  for (const file of program.getSourceFiles()) console.log(file.fileName);
}
