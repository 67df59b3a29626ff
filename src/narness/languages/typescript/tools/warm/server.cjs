// Loaded ahead of a tool's command, this takes its place and answers questions, one line of JSON each.
// A reply holds the `answer`, or `stale` if it takes a new server, or neither if it takes the command.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const readline = require("node:readline");
const { isMainThread } = require("node:worker_threads");
const reads = require("./reads.cjs");

const PACKAGES = { tsc: "typescript", eslint: "eslint", prettier: "prettier" };

// The function that answers for a tool, unless its launcher does more than to start the tool's package.
async function load(tool) {
  const folder = path.dirname(path.dirname(fs.realpathSync(process.argv[1])));
  const manifest = path.join(folder, "package.json");
  const { name, version } = fs.existsSync(manifest) ? require(manifest) : {};
  if (name !== PACKAGES[tool] || process.argv.slice(2).join() !== "--version") return undefined;
  if (tool !== "tsc" && !(await reads.seesImports())) return undefined;
  return require(`./${tool}.cjs`)(require(folder), parseInt(version));
}

async function serve() {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = () => true; // plugins print
  const lines = readline.createInterface({ input: process.stdin }).on("close", () => process.exit());
  let tool, loaded;
  let hasFailed = false;

  async function reply(question) {
    if (hasFailed || reads.ofTool().changes().length) return { stale: true };
    try {
      const answerer = await (loaded ??= load(tool));
      const answer = reads.isBlind() ? undefined : await answerer?.(question);
      return reads.isBlind() ? {} : { answer };
    } catch {
      hasFailed = true; // Node remembers a module that failed to load
      return {};
    }
  }

  for await (const line of lines) {
    const message = JSON.parse(line);
    if (tool) {
      write(`${JSON.stringify(await reply(message))}\n`);
    } else {
      tool = message.tool;
      reads.start(message);
    }
  }
}

if (!isMainThread) reads.startInThread();
else if (process.env.NARNESS_SERVE) Module.runMain = serve;
delete process.env.NARNESS_SERVE; // a program that a plugin starts runs as usual
