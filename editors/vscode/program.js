// Finds the cargo-ruling to run.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const OWN_TOOLS =
  process.platform === "win32"
    ? ["node_modules/.bin/cargo-ruling.cmd", ".venv/Scripts/cargo-ruling.exe"]
    : ["node_modules/.bin/cargo-ruling", ".venv/bin/cargo-ruling"];

/**
 * A project's own copy comes before the PATH's, as in the git hook, so that both give one verdict.
 * @param {string} setting
 * @param {string[]} folders The workspace's.
 */
function findProgram(setting, folders) {
  if (setting) {
    const isBareName = path.basename(setting) === setting;
    return isBareName ? setting : path.resolve(folders[0] ?? "", setting);
  }
  const candidates = folders.flatMap((folder) => OWN_TOOLS.map((tool) => path.join(folder, tool)));
  return candidates.find((candidate) => fs.existsSync(candidate)) ?? "cargo-ruling";
}

module.exports = { findProgram };
