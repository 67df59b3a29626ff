// Loaded ahead of a tool's command, this takes its place and answers questions, one line of JSON each.
// A reply holds the `answer`, or `stale` if it takes a new server, or `why` it takes the command.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const readline = require("node:readline");
const { isMainThread } = require("node:worker_threads");
const { Declined } = require("./declined.cjs");
const reads = require("./reads.cjs");

const PACKAGES = { tsc: "typescript", eslint: "eslint", prettier: "prettier" };
const BLIND = "its settings or a plugin run a program, or read files in a way that cannot be followed";

// The function that answers for a tool, unless its launcher does more than to start the tool's package.
async function load(tool) {
  const folder = path.dirname(path.dirname(fs.realpathSync(process.argv[1])));
  const manifest = path.join(folder, "package.json");
  const { name } = fs.existsSync(manifest) ? require(manifest) : {};
  if (name !== PACKAGES[tool] || process.argv.slice(2).join() !== "--version") {
    throw new Declined(`${tool} is started through a wrapper`);
  }
  if (tool !== "tsc" && !(await reads.seesImports())) throw new Declined("this Node hides what it imports");
  return require(`./${tool}.cjs`)(require(folder));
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
      const answer = reads.isBlind() ? undefined : await answerer(question);
      return reads.isBlind() ? { why: BLIND } : { answer };
    } catch (error) {
      hasFailed = !(error instanceof Declined); // Node remembers a module that failed to load
      return { why: String(error?.message).split("\n")[0] };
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
