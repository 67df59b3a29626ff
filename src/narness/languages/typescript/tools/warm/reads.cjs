// Notes all that a tool reads: its settings, the modules that those import, and whatever a plugin looks at.
// Any of it may be in a cache that nobody can clear, so a change to any of it takes a new server.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const threads = require("node:worker_threads");
const { Ledger, entries, observe, realPath } = require("./ledger.cjs");

const READERS = {
  content: ["readFile", "open", "createReadStream"],
  listing: ["readdir", "opendir"],
  presence: ["stat", "lstat", "exists", "access", "realpath", "readlink"],
};
const STARTERS = ["spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync", "fork"];
const COMPLETIONS = ["", ".js", ".json", "/index.js", "/index.json"];
const SETTINGS = /^\.|\.(jsonc?|ya?ml|toml|css)$/;
const MOST_FOLDERS = 10000;
const CHANNEL = "narness-reads";

const ledger = new Ledger();
const installed = new Map();
let current = ledger;
let isExempt = () => false;
let blind = false;
let channel, packages, root;

// The warm process watches the installed packages. A workspace's own are links that lead out of them.
function isInstalled(file) {
  if (!installed.has(file)) {
    const real = realPath(file);
    const above = path.dirname(file);
    const isWithin = () => (real && real !== file ? isInstalled(real) : above !== file && isInstalled(above));
    installed.set(file, packages.has(real) || isWithin());
  }
  return installed.get(file);
}

function note(kind, target) {
  if (target instanceof URL) target = target.protocol === "file:" && fileURLToPath(target);
  if (typeof target !== "string" && !Buffer.isBuffer(target)) return;
  const file = path.resolve(String(target));
  if (!current || current.has(kind, file) || /^\/(proc|sys|dev)\//.test(file)) return;
  if ((file.includes("/node_modules/") && isInstalled(file)) || isExempt(file)) return;
  const observation = observe(kind, file);
  current.add(observation);
  if (!threads.isMainThread) channel.postMessage(observation);
}

function goBlind() {
  blind = true;
  if (!threads.isMainThread) channel.postMessage("blind");
}

function before(holder, name, action) {
  const original = holder[name];
  if (!original) return;
  holder[name] = function (...args) {
    action(...args);
    return original.apply(this, args);
  };
  for (const key of Reflect.ownKeys(original)) {
    if (!Object.hasOwn(holder[name], key)) holder[name][key] = original[key];
  }
}

// Native code, such as a resolver of imports, reads unseen. It may know every file's name, and any settings.
function noteEverything() {
  const folders = [root];
  for (const folder of folders) {
    if (folders.length > MOST_FOLDERS) return goBlind();
    note("listing", folder);
    for (const each of entries(folder)) {
      const file = path.join(folder, each.name);
      if (!each.isDirectory()) {
        if (SETTINGS.test(each.name)) note("content", file);
      } else if (!/^(\.git|node_modules)$/.test(each.name) && !isOthers(file)) {
        folders.push(file);
      }
    }
  }
}

// A cache, a Python environment or another checkout.
const isOthers = (folder) =>
  entries(folder).some((each) => /^(CACHEDIR\.TAG|pyvenv\.cfg|\.git)$/.test(each.name));

function intercept() {
  channel = new threads.BroadcastChannel(CHANNEL);
  channel.onmessage = ({ data }) => hear(data);
  channel.unref();
  for (const [kind, names] of Object.entries(READERS)) {
    const noteIt = (target, options) => (options?.recursive ? goBlind() : note(kind, target));
    for (const name of names) {
      before(fs, name, noteIt);
      before(fs, `${name}Sync`, noteIt);
      before(fs.promises, name, noteIt);
    }
  }
  for (const each of [fs.realpath, fs.realpathSync]) before(each, "native", (file) => note("presence", file));
  for (const name of STARTERS) before(childProcess, name, goBlind);
  for (const name of ["glob", "globSync"]) before(fs, name, goBlind);
  before(fs.promises, "glob", goBlind);
  before(process, "dlopen", noteEverything);
  // A thread notes its own reads, if it inherits the variable that loads this file.
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, options], kind) {
      if (typeof options?.env === "object" && options.env?.NODE_OPTIONS !== process.env.NODE_OPTIONS)
        goBlind();
      return Reflect.construct(Worker, [file, options], kind);
    },
  });
  // Node looks for modules without `fs`.
  before(Module, "_load", (request, parent) => {
    if (!request.startsWith(".") || !parent?.path || parent.path.includes("/node_modules/")) return;
    for (const ending of COMPLETIONS) note("presence", path.resolve(parent.path, request) + ending);
  });
  Module.registerHooks?.({
    resolve(specifier, context, next) {
      const found = next(specifier, context);
      if (found.url.startsWith("file:")) note("content", new URL(found.url));
      return found;
    },
  });
  Module.syncBuiltinESMExports();
}

function hear(message) {
  if (message === "blind") blind = true;
  else ledger.add(message);
}

function hearThreads() {
  for (let heard; (heard = threads.receiveMessageOnPort(channel)); ) hear(heard.message);
}

function within(other, action) {
  const outer = current;
  current = other;
  try {
    return action();
  } finally {
    current = outer;
  }
}

function start(place) {
  threads.setEnvironmentData(CHANNEL, place);
  root = place.root;
  packages = new Set(place.packages);
  intercept();
  for (let folder = process.cwd(); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    note("content", path.join(folder, "package.json"));
  }
}

module.exports = {
  start,
  // Runs an action whose reads go to a ledger of its own, or for null to none.
  within,

  startInThread() {
    const place = threads.getEnvironmentData(CHANNEL);
    if (place) start(place);
  },

  ofTool() {
    hearThreads();
    return ledger;
  },

  // Whether the tool has done something whose reads cannot be followed, such as to run another program.
  isBlind() {
    hearThreads();
    return blind;
  },

  exempt(predicate) {
    isExempt = predicate;
  },

  // A Node without `registerHooks` may or may not load an ES module through `fs`.
  async seesImports() {
    const probe = path.join(__dirname, "probe.mjs");
    await import(pathToFileURL(probe));
    return ledger.has("content", probe);
  },
};
