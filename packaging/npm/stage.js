// Lays out the launcher's package and one platform's, for `npm pack`.
// Usage: node stage.js RUST_TARGET UNPACKED_ARCHIVE OUTPUT_FOLDER
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

/** @typedef {{ os: string, cpu: string, libc?: string }} Platform */
/** @type {Record<string, Platform>} */
const platforms = require("./platforms.json");

const [target, archive, output] = process.argv.slice(2);
const platform = platforms[target];
if (!platform) {
  throw new Error(`platforms.json does not list ${target}`);
}

/** @type {{ packages: Record<string, string>[] }} */
const workspace = JSON.parse(execFileSync("cargo", ["metadata", "--no-deps", "--format-version=1"]).toString());
const [{ name, version, description, license, repository }] = workspace.packages.filter(
  (crate) => crate.name === "cargo-ruling",
);

// `npm ci` fails on an optional dependency that no registry has, so only a release names the other platforms.
const offered = process.env.RULING_ALL_PLATFORMS ? Object.values(platforms) : [platform];

/** @param {Platform} platform */
const nameOf = ({ os, cpu }) => `${name}-${os}-${cpu}`;

/**
 * @param {string} name
 * @param {object} fields
 * @param {string[]} files
 */
function stage(name, fields, files) {
  const folder = path.join(output, name);
  fs.mkdirSync(folder, { recursive: true });
  for (const file of files) {
    fs.copyFileSync(file, path.join(folder, path.basename(file)));
  }
  const manifest = { name, version, description, license, repository: repository ?? undefined, ...fields };
  fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

stage(
  name,
  {
    bin: { [name]: "launcher.js" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(offered.map((one) => [nameOf(one), version])),
  },
  [path.join(__dirname, "launcher.js"), path.join(archive, "LICENSE"), path.join(archive, "README.md")],
);
stage(
  nameOf(platform),
  // Yarn would otherwise keep the binary in a zip file, where it cannot run.
  { os: [platform.os], cpu: [platform.cpu], libc: platform.libc && [platform.libc], preferUnplugged: true },
  [path.join(archive, platform.os === "win32" ? `${name}.exe` : name), path.join(archive, "LICENSE")],
);
