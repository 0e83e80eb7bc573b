#!/usr/bin/env node
// Runs the binary of the one platform package that the package manager chose to install.
"use strict";

const { spawn } = require("node:child_process");

const platformPackage = `cargo-ruling-${process.platform}-${process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function refuse(message) {
  console.error(`cargo-ruling: ${message}`);
  // 1 would mean a finding.
  process.exit(2);
}

function binary() {
  try {
    return require.resolve(`${platformPackage}/cargo-ruling${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return refuse(
      `the package ${platformPackage} is not installed. Install again with optional dependencies. ` +
        "There are binaries for macOS, Windows and Linux with glibc, on x64 and arm64; elsewhere, build with cargo.",
    );
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => refuse(error.message));

// An editor stops the server by signalling this process, not the binary.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 2;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
