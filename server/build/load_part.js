/* global console, fetch, URL, WebAssembly */
// Loads the packs that pack.rs makes. It appends an export for each, under the name that the client imports.

import { initSync } from "./client.js";

// In a debug build, each module also imports a number whose name guards against mixing builds. The hashed path does that.
const shared = (_, name) => (name.startsWith("__canary") ? 0 : initSync()[name]);
const imports = { __wasm_split: new Proxy({}, { get: shared }) };
const instances = new Map();

/** Parts share modules, and each is set up once. */
function instantiate(pack, [name, start, end]) {
  if (!instances.has(name)) {
    instances.set(name, WebAssembly.instantiate(new Uint8Array(pack, start, end - start), imports));
  }
  return instances.get(name);
}

async function load(file, modules) {
  const response = await fetch(new URL(file, import.meta.url));
  if (!response.ok) throw new Error(`${file} answered ${response.status}`);
  const pack = await response.arrayBuffer();
  // The part's own module is the last, and needs the others.
  await Promise.all(modules.slice(0, -1).map((module) => instantiate(pack, module)));
  await instantiate(pack, modules.at(-1));
}

/** The client passes a function of its own, by its place in the table, to be told whether the part is there. */
export function loader(file, modules) {
  return async (callback, data) => {
    const loaded = await load(file, modules).then(() => true, (error) => (console.error(error), false));
    initSync().__indirect_function_table.get(callback)(data, loaded);
  };
}
