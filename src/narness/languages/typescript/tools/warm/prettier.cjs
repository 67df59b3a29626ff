// What `prettier --list-different FILES` lists, and what `prettier --stdin-filepath FILE` prints.
const fs = require("node:fs");
const path = require("node:path");
const reads = require("./reads.cjs");

const IGNORE_FILES = [".gitignore", ".prettierignore"];
const NEVER_READ = /(^|\/)(node_modules|\.(git|sl|svn|hg|jj))\//;

module.exports = (prettier, major) => {
  if (major !== 3 || process.env.PRETTIER_EXPERIMENTAL_CLI) return undefined;

  // Nothing for a file that cannot be formatted: the command says why.
  async function format(file, text) {
    const filepath = path.resolve(file);
    const options = await prettier.resolveConfig(filepath, { editorconfig: true });
    const { ignored } = await prettier.getFileInfo(filepath, {
      ignorePath: IGNORE_FILES,
      resolveConfig: false,
    });
    return ignored ? text : prettier.format(text, { ...options, filepath }).catch(() => undefined);
  }

  async function listDifferent(files) {
    const different = [];
    for (const file of files) {
      const text = reads.within(null, () => fs.lstatSync(file).isFile() && fs.readFileSync(file, "utf8"));
      const formatted = text === false || NEVER_READ.test(file) ? undefined : await format(file, text);
      if (formatted === undefined) return undefined;
      if (formatted !== text) different.push(file);
    }
    return different;
  }

  return ({ files, file, text }) => (files ? listDifferent(files) : format(file, text));
};
