// A set-up file that puts each of vitest's test files under the probe.
import { createRequire } from "node:module";

const { Probe, listen } = createRequire(import.meta.url)("./narness_probe.cjs");
const worker = globalThis.__vitest_worker__;
const { enabled, provider } = worker.config.coverage;

listen();
const probe = new Probe(worker.filepath, globalThis, enabled && provider === "v8");

// Other hooks and fixtures may end after this hook. The file's outcome is sent when all of them have.
globalThis.__vitest_index__.afterAll(() => {
  worker.rpc = new Proxy(worker.rpc, {
    get(rpc, name) {
      if (name === "onTaskUpdate") probe.take();
      return rpc[name];
    },
  });
});
