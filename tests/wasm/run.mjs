// `node run.mjs MODULE PACK [SHARED_PACK...]` prints the module's report on the pack.
import { readFileSync } from "node:fs";

const [module, ...packs] = process.argv.slice(2);
// The module is given no imports, so it has no clock, no files and no threads.
const { exports } = (await WebAssembly.instantiate(readFileSync(module), {})).instance;
for (const bytes of packs.map((path) => readFileSync(path))) {
  // This call may grow the memory, which replaces its buffer.
  const start = exports.add_file(bytes.length);
  new Uint8Array(exports.memory.buffer, start, bytes.length).set(bytes);
}
process.exitCode = exports.report() ? 0 : 1;
const text = new TextDecoder().decode(new Uint8Array(exports.memory.buffer, exports.text_start(), exports.text_len()));
(process.exitCode ? console.error : console.log)(text);
