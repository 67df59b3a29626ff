// Gives typescript-eslint the programs for its type-aware rules, through its `programs` option.
// Left to itself in a process that lasts, it would not notice a change to a file that it does not lint.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { KeptProgram } = require("./programs.cjs");

const PARSER = "@typescript-eslint/typescript-estree";
const SINGLE_RUN = { noEmit: true, noUnusedLocals: true, noUnusedParameters: true }; // what it adds to a project
const GLOB = /[*?[\]{}()!]/;

const kept = new Map();
const refreshed = new Set();
const parsed = new Set();
const settingsFolders = new Set(); // from which it infers `tsconfigRootDir`
let needsCommand = false;

function projectOf(ts, config, isService) {
  const key = `${isService} ${config}`;
  if (!kept.has(key)) {
    kept.set(
      key,
      new KeptProgram(ts, config, { options: isService ? {} : SINGLE_RUN, references: isService }),
    );
  }
  const project = kept.get(key);
  if (!refreshed.has(project)) project.refresh();
  refreshed.add(project);
  return project.parsed && !ts.getConfigFileParsingDiagnostics(project.parsed).length ? project : undefined;
}

function nearest(file, names, top) {
  for (let folder = path.dirname(file); folder.length > 1; folder = path.dirname(folder)) {
    const found = names.map((name) => path.join(folder, name)).find((each) => fs.existsSync(each));
    if (found || folder.length <= top.length) return found;
  }
}

// For `project`: the first of the listed programs that has the file.
function listedProgram(ts, file, options, top) {
  const { project, disallowAutomaticSingleRunInference, projectFolderIgnoreList } = options;
  const isSingleRun = /node_modules\/(\.bin\/eslint|eslint\/bin\/eslint\.js)$/.test(process.argv[1]);
  if (!isSingleRun || disallowAutomaticSingleRunInference || projectFolderIgnoreList) return undefined;
  for (const config of project === true ? [nearest(file, ["tsconfig.json"], top)] : [project].flat()) {
    if (!config || (project !== true && GLOB.test(config))) return undefined;
    const program = projectOf(ts, path.resolve(top, config), false)?.program();
    if (!program || program.getSourceFile(file)) return program;
  }
}

// For `projectService`: the nearest tsconfig, or one that it refers to, if only one of those names the file.
function servedProgram(ts, file, options, top) {
  const { allowDefaultProject = [], defaultProject, loadTypeScriptPlugins } = options.projectService;
  const config = nearest(file, ["tsconfig.json", "jsconfig.json"], top);
  if (loadTypeScriptPlugins || !config?.endsWith("tsconfig.json")) return undefined;
  if (allowDefaultProject.some((glob) => mayMatch(glob, path.relative(top, file)))) return undefined;
  if (defaultProject && !projectOf(ts, path.resolve(top, defaultProject), true)) return undefined;
  const configs = new Set([config]);
  const owners = [];
  for (const each of configs) {
    const project = projectOf(ts, each, true);
    if (!project) return undefined;
    const { fileNames, projectReferences = [], options: set } = project.parsed;
    if (set.disableReferencedProjectLoad || set.disableSourceOfProjectReferenceRedirect) return undefined;
    if (fileNames.includes(file)) owners.push(project);
    for (const reference of projectReferences) configs.add(ts.resolveProjectReferencePath(reference));
  }
  return owners.length === 1 ? owners[0].program() : undefined;
}

// Any glob with more than stars may match.
function mayMatch(glob, file) {
  const pattern = path
    .normalize(glob)
    .replace(/[.+^$|\\]/g, "\\$&")
    .replaceAll("*", "[^/]*");
  return /[?[\]{}()!]|\*\*/.test(glob) || new RegExp(`^${pattern}$`).test(file);
}

// Nothing where the command might choose another.
function programFor(ts, code, options) {
  const { TSESTREE_SINGLE_RUN, TYPESCRIPT_ESLINT_PROJECT_SERVICE } = process.env;
  const file = options.filePath;
  const isUnusual = TSESTREE_SINGLE_RUN || TYPESCRIPT_ESLINT_PROJECT_SERVICE || options.jsDocParsingMode;
  if (isUnusual || options.programs || options.extraFileExtensions?.length || parsed.has(file))
    return undefined;
  parsed.add(file);
  const top = options.tsconfigRootDir ?? [...settingsFolders][0] ?? process.cwd();
  if (!file.startsWith(path.join(top, "/"))) return undefined;
  const program = (options.projectService ? servedProgram : listedProgram)(ts, file, options, top);
  return program?.getSourceFile(file)?.text.replace(/^#!/, "//") === code.replace(/^#!/, "//")
    ? program
    : undefined;
}

function withPrograms(parser, ts) {
  return {
    ...parser,
    __esModule: true,
    addCandidateTSConfigRootDir(folder) {
      settingsFolders.add(folder);
      parser.addCandidateTSConfigRootDir(folder);
    },
    parseAndGenerateServices(code, options) {
      const { project, projectService, programs, EXPERIMENTAL_useProjectService } = options;
      if (!(project || projectService || programs || EXPERIMENTAL_useProjectService)) {
        return parser.parseAndGenerateServices(code, options);
      }
      const wasNeeded = needsCommand;
      needsCommand = true; // also if the search throws, which eslint would report as a syntax error
      const program = !wasNeeded && parseInt(parser.version) === 8 && programFor(ts, code, options);
      if (!program) throw new Error("left to the command");
      needsCommand = false;
      const given = { ...options, project: undefined, projectService: false, programs: [program] };
      return parser.parseAndGenerateServices(code, given);
    },
  };
}

const load = Module._load;
Module._load = function (request, parent, ...rest) {
  const loaded = load.call(this, request, parent, ...rest);
  if (request !== PARSER || !parent?.filename) return loaded;
  const place = Module.createRequire(parent.filename).resolve(PARSER);
  return withPrograms(loaded, Module.createRequire(place)("typescript"));
};

module.exports = {
  begin() {
    needsCommand = false;
    refreshed.clear();
    parsed.clear();
  },
  needsCommand: () => needsCommand,
};
