// Notes what one test file uses: which functions V8 saw it run, which files it read, and whether it started programs.
const childProcess = require("node:child_process");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const inspector = require("node:inspector");
const { syncBuiltinESMExports } = require("node:module");
const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const threads = require("node:worker_threads");

const TAKE = "Profiler.takePreciseCoverage";
const READERS = ["readFile", "open", "openAsBlob", "createReadStream", "copyFile", "cp"];
// What these read or start, they do to load the tests and to show their errors.
const LOADER =
  /^node:internal\/(modules|source_map)|\/node_modules\/(@jest|jest-[\w-]+|@vitest|vitest|vite-node|source-map-support)\//;
// Taken now, since a test may replace them.
const { writeFileSync } = fs;
const { stringify } = JSON;
const { post } = inspector.Session.prototype;
const folder = process.env.NARNESS_USES;

let current;

// V8 forgets what it has reported, so where the runner asks it for coverage, the probe only listens.
function listen() {
  inspector.Session.prototype.post = function (method, ...rest) {
    const answer = rest.at(-1);
    if (method !== TAKE || typeof answer !== "function") return post.call(this, method, ...rest);
    return post.call(this, method, ...rest.slice(0, -1), (error, taken) => {
      if (taken) current?.note(taken.result);
      answer(error, taken);
    });
  };
  if (Number.parseInt(process.versions.node) < 19) return;
  const { prototype } = require("node:inspector/promises").Session;
  prototype.post = require("node:util").promisify(inspector.Session.prototype.post);
}

class Probe {
  file = resolve(folder, `${randomUUID()}.json`);
  scripts = new Map(); // by V8's id, since a file may be loaded more than once
  read = new Set();
  quoted = new Set();
  spawns = false;
  undo = [];

  constructor(test, realm, isListening) {
    current = Object.assign(this, { test });
    for (const name of READERS) {
      const note = (_, [file]) => this.reads(file);
      this.watch(fs, name, note).watch(fs, `${name}Sync`, note).watch(fs.promises, name, note);
    }
    const starts = () => (this.spawns ||= !isLoading());
    for (const name of ["spawnSync", "execSync", "execFileSync"]) this.watch(childProcess, name, starts);
    this.watch(childProcess.ChildProcess.prototype, "spawn", starts).watch(threads, "Worker", starts);
    this.watch(realm.Function.prototype, "toString", (subject) => this.quoted.add(nameOf(subject)));
    syncBuiltinESMExports();
    if (isListening) return;
    this.session = new inspector.Session();
    this.session.connect();
    post.call(this.session, "Profiler.enable");
    // Without `detailed` V8 would optimise nothing, and without `callCount` it reports a function only once.
    post.call(this.session, "Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }

  watch(owner, name, note) {
    const original = owner[name];
    if (typeof original !== "function") return this;
    const proxy = new Proxy(original, {
      apply: (target, self, args) => (note(self, args), Reflect.apply(target, self, args)),
      construct: (target, args, kind) => (note(null, args), Reflect.construct(target, args, kind)),
    });
    Reflect.set(owner, name, proxy);
    this.undo.push(() => owner[name] === proxy && Reflect.set(owner, name, original));
    return this;
  }

  reads(file) {
    const path = file?.protocol === "file:" ? file.href : Buffer.isBuffer(file) ? String(file) : file;
    if (typeof path !== "string" || path.includes("/node_modules/") || isLoading()) return;
    this.read.add(path.startsWith("file://") ? path : resolve(path));
  }

  take() {
    if (this.session) post.call(this.session, TAKE, (_, taken) => taken && this.note(taken.result));
  }

  note(scripts) {
    for (const { scriptId, url, functions } of scripts) {
      if (!/^(file:|\/)/.test(url) || url.includes("/node_modules/")) continue;
      const [{ functionName, ranges }] = functions;
      if (!this.scripts.has(scriptId)) {
        // The counts of a script that was loaded before the probe began are not whole.
        const isWhole = !functionName && ranges[0].startOffset === 0 && ranges[0].count > 0;
        const file = url.startsWith("file:") && !url.includes("?") ? fileURLToPath(url) : url;
        this.scripts.set(scriptId, { file, isWhole, functions: {} });
      }
      const known = this.scripts.get(scriptId).functions;
      for (const { functionName: name, ranges: [own] } of functions) {
        const place = `${own.startOffset}-${own.endOffset}`;
        if (name) known[place] = [name, own.count > 0 || Boolean(known[place]?.[1])];
      }
    }
    const { test, spawns, read, quoted } = this;
    const loaded = [...this.scripts.values()].map((each) => ({ ...each, functions: Object.values(each.functions) }));
    writeFileSync(this.file, stringify({ test, spawns, read: [...read], quoted: [...quoted], loaded }));
  }

  end() {
    this.take();
    if (this.session) {
      post.call(this.session, "Profiler.stopPreciseCoverage");
      this.session.disconnect();
    }
    for (const undo of this.undo) undo();
    syncBuiltinESMExports();
  }
}

function nameOf(subject) {
  const name = typeof subject === "function" && Object.getOwnPropertyDescriptor(subject, "name")?.value;
  return typeof name === "string" ? name : "";
}

// Whether a loader is nearer to the present call than any of the project's own code.
function isLoading() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: Infinity });
  const frames = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const files = Array.isArray(frames) ? frames.map((frame) => frame.getFileName() ?? "node:") : [];
  const nearest = files.find((file) => LOADER.test(file) || !/^node:|\/node_modules\//.test(file));
  return LOADER.test(nearest ?? "");
}

module.exports = { Probe, listen };
