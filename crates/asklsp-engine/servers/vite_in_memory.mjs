// Loaded into Svelte's server before it starts. To compile a component, that server loads Vite's
// configuration, and Vite and its plugins write in the checkout as they do so. Here those writes
// seem to succeed, and the one file that is then imported is kept in memory.

import fs from "node:fs";
import module from "node:module";
import path from "node:path";
import url from "node:url";

const checkout = process.env.ASKLSP_CHECKOUT + path.sep;
const WRITING = ["writeFile", "mkdir", "rm", "rmdir", "unlink", "utimes"];
const BUNDLED_CONFIGURATION = /\.timestamp-[\w-]+\.mjs$/;

/** @type {Map<string, string>} */
const modules = new Map();

/**
 * Has a function of `fs` do nothing when it is given a path in the checkout.
 * @param {Record<string, any>} holder
 * @param {string} name
 * @param {() => unknown} success
 */
function pretend(holder, name, success) {
  const real = holder[name];
  holder[name] = (/** @type {unknown} */ target, /** @type {unknown[]} */ ...rest) => {
    if (typeof target !== "string" || !path.resolve(target).startsWith(checkout)) {
      return real(target, ...rest);
    }
    if (name === "writeFile" && BUNDLED_CONFIGURATION.test(target)) {
      modules.set(url.pathToFileURL(target).href, String(rest[0]));
    }
    return success();
  };
}

for (const name of WRITING) {
  pretend(fs, `${name}Sync`, () => undefined);
  pretend(fs.promises, name, () => Promise.resolve());
}
module.syncBuiltinESMExports();

// Before Node 22.15 that file cannot be imported, which is an error in each component that needs it.
module.registerHooks?.({
  resolve: (specifier, context, next) =>
    modules.has(specifier) ? { url: specifier, shortCircuit: true } : next(specifier, context),
  load: (address, context, next) =>
    modules.has(address)
      ? { format: "module", source: modules.get(address), shortCircuit: true }
      : next(address, context),
});
