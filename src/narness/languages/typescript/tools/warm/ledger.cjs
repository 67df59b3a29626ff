// What was seen of the file system, so that it can be compared with what is there later.
const { createHash } = require("node:crypto");
// Taken before reads.cjs replaces them.
const { closeSync, openSync, readFileSync, readdirSync, realpathSync, statSync } = require("node:fs");

const TICK_MS = 2000; // of the coarsest file system's clock

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const status = (file) => attempt(() => statSync(file, { throwIfNoEntry: false }));
const realPath = (file) => attempt(() => realpathSync.native(file));
const entries = (folder) => attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];

function digest(file) {
  const descriptor = openSync(file);
  try {
    return createHash("sha256").update(readFileSync(descriptor)).digest("hex");
  } finally {
    closeSync(descriptor);
  }
}

const VALUES = {
  presence: (file, found) => `${found.isDirectory()} ${realPath(file)}`,
  content: (file, found) => found.isFile() && attempt(() => digest(file)),
  listing: (folder) =>
    entries(folder)
      .map((each) => `${each.name}/${each.isDirectory()}`)
      .sort()
      .join("/"),
};

// A file so young that another write might leave its times as they are gets no stamp.
function observe(kind, file, earlier) {
  const found = status(file);
  if (!found) return { kind, file };
  const isSettled = found.ctimeMs < Date.now() - TICK_MS;
  const stamp = isSettled && `${found.ino} ${found.size} ${found.mtimeMs} ${found.ctimeMs}`;
  return stamp && stamp === earlier?.stamp
    ? earlier
    : { kind, file, stamp, value: VALUES[kind](file, found) };
}

class Ledger {
  #seen = new Map();

  has(kind, file) {
    return this.#seen.has(`${kind} ${file}`);
  }

  add(observation) {
    const { kind, file } = observation;
    if (!this.has(kind, file)) this.#seen.set(`${kind} ${file}`, observation);
  }

  // The observations that differ since they were made, or since the last call.
  changes() {
    const changed = [];
    for (const [key, earlier] of this.#seen) {
      const now = observe(earlier.kind, earlier.file, earlier);
      if (now.value !== earlier.value) changed.push(now);
      this.#seen.set(key, now);
    }
    return changed;
  }
}

module.exports = { Ledger, entries, observe, realPath };
