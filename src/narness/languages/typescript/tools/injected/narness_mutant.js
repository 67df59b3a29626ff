// Appended to a file that is traced or mutated, after a function `__narness_notes` that names a file.
// The project's own compiler reads it, so it keeps to old syntax. The types are for TypeScript files only.

function __narness_note(kind, detail) {
  var state = __narness_state();
  var vitest = globalThis.__vitest_worker__;
  var jest = (globalThis[Symbol.for("$$jest-matchers-object")] || {}).state || {};
  var test = vitest ? vitest.current : jest.currentTestName;
  if (state.test !== test) state.seen = {};
  state.test = test;
  if (state.seen[kind + detail]) return;
  state.seen[kind + detail] = true;
  var titles = [];
  for (var task = vitest && test; task && !task.filepath; task = task.suite) titles.unshift(task.name);
  var where = vitest ? [vitest.filepath, titles.join(" ").trim()] : [jest.testPath, test];
  state.append(__narness_notes(), JSON.stringify([kind, detail].concat(where)) + "\n");
}

function __narness_state() {
  var self = __narness_state;
  self.state = self.state || { seen: {}, append: globalThis.process.getBuiltinModule("fs").appendFileSync };
  return self.state;
}

function __narness_ran/*:<T>*/(place, value/*:?: T*/)/*:: T*/ {
  __narness_note("ran", place);
  return value;
}

// Another value of the same type. If any part of it cannot be changed, a test may be right to pass.
function __narness_other/*:<T>*/(value/*:: T*/, isAwaited/*:?: boolean*/)/*:: T*/ {
  if (__narness_kind(value) === "Promise") {
    return value.then(function (result) {
      return __narness_other(result, true);
    });
  }
  var other;
  try {
    other = value === undefined || value === null ? undefined : __narness_changed(value, 8);
  } catch (error) {}
  __narness_note(other === undefined ? "kept" : "changed", (isAwaited ? "Promise " : "") + __narness_kind(value));
  return other === undefined ? value : other;
}

function __narness_changed(value, depth) {
  var kind = __narness_kind(value);
  var part = function (each) {
    return __narness_changed(each, depth - 1);
  };
  if (kind === "Boolean") return !value;
  if (kind === "Number") return Math.abs(value) < 1e300 ? value * 1000 + (value < 0 ? -1000 : 1000) : 1000;
  if (kind === "BigInt") return value * BigInt(1000) + BigInt(value < 0 ? -1000 : 1000);
  if (kind === "String" || kind === "Null" || kind === "Undefined") return value === "narness" ? "other" : "narness";
  if (kind === "Date") return new Date((value.getTime() || 0) + 34564000001);
  if (depth && kind === "Array") return value.map(part).concat([part(value[0])]);
  if (depth && kind === "Set") return new Set(part(Array.from(value)));
  if (depth && kind === "Map") {
    var map = new Map([["narness", "narness"]]);
    value.forEach(function (each, key) {
      map.set(key, part(each));
    });
    return map;
  }
  var parent = Object.getPrototypeOf(value);
  var isPlain = kind === "Object" && !(parent && Object.getPrototypeOf(parent));
  if (!(depth && isPlain)) throw new Error("it may hold more than can be seen");
  var twin = Object.create(parent);
  twin.narness = "narness";
  Reflect.ownKeys(value).forEach(function (key) {
    twin[key] = part(value[key]);
  });
  return twin;
}

// What a function returns at once, in place of all that it does.
function __narness_any(kind)/*:: never*/ {
  if (kind.indexOf("Promise ") === 0) return Promise.resolve(__narness_any(kind.slice(8)));
  var values = { Boolean: true, Number: 1, BigInt: BigInt(1), String: "any", Date: new Date(1), Array: ["any"] };
  values.Set = new Set(["any"]);
  values.Map = new Map([["any", "any"]]);
  return values[kind] || { any: "any" };
}

function __narness_kind(value) {
  return Object.prototype.toString.call(value).slice(8, -1);
}

__narness_state(); // before a test can replace what it needs
