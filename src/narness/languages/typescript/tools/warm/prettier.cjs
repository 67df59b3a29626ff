// What `prettier --list-different FILES` lists, and what `prettier --stdin-filepath FILE` prints.
const fs = require("node:fs");
const path = require("node:path");
const { Declined } = require("./declined.cjs");
const reads = require("./reads.cjs");

const IGNORE_FILES = [".gitignore", ".prettierignore"];
const NEVER_READ = /(^|\/)(node_modules|\.(git|sl|svn|hg|jj))\//;

module.exports = (prettier) => {
  if (process.env.PRETTIER_EXPERIMENTAL_CLI) throw new Declined("PRETTIER_EXPERIMENTAL_CLI is set");

  async function format(file, text) {
    const filepath = path.resolve(file);
    const options = await prettier.resolveConfig(filepath, { editorconfig: true });
    const { ignored } = await prettier.getFileInfo(filepath, {
      ignorePath: IGNORE_FILES,
      resolveConfig: false,
    });
    if (ignored) return text;
    return prettier.format(text, { ...options, filepath }).catch(() => {
      throw new Declined(`it could not format ${file}`);
    });
  }

  async function listDifferent(files) {
    const different = [];
    for (const file of files) {
      const text = reads.within(null, () => fs.lstatSync(file).isFile() && fs.readFileSync(file, "utf8"));
      if (text === false || NEVER_READ.test(file)) throw new Declined(`the command may refuse ${file}`);
      if ((await format(file, text)) !== text) different.push(file);
    }
    return different;
  }

  return ({ files, file, text }) => (files ? listDifferent(files) : format(file, text));
};
