#!/usr/bin/env node
// Runs the binary of this platform's package. `asklsp init` gives hosts the binary itself.
"use strict";

const { spawn } = require("node:child_process");

const PACKAGE = `asklsp-${process.platform}-${process.arch}`;
const PROGRAM = process.platform === "win32" ? "asklsp.exe" : "asklsp";
const ERROR = 2;

/** @type {(message: string) => never} */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(ERROR);
}

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${PACKAGE}/${PROGRAM}`);
  } catch {
    return fail(`the package ${PACKAGE} is missing; install it beside asklsp`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run asklsp: ${error.message}`));

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGHUP", "SIGINT", "SIGTERM"];
for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));

child.on("exit", (code, signal) => {
  if (!signal) process.exit(code);
  process.removeAllListeners(signal);
  process.exitCode = ERROR;
  process.kill(process.pid, signal);
});
