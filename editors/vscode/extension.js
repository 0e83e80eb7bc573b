// Starts `cargo-ruling server`, and starts it again when its setting changes.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { findProgram } = require("./program.js");

const LANGUAGES = ["rust", "typescript", "typescriptreact", "javascript", "javascriptreact", "sql", "json"];
const documentSelector = [
  ...LANGUAGES.map((language) => ({ scheme: "file", language })),
  // By name, since VS Code knows these languages only once another extension adds them.
  { scheme: "file", pattern: "**/*.{vue,svelte,prisma,toml}" },
];

/** @type {LanguageClient | undefined} */
let client;
/** Restarts wait for each other, so that two servers never run at once. */
let restarting = Promise.resolve();

/** @param {vscode.LogOutputChannel} outputChannel */
async function start(outputChannel) {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const program = findProgram(vscode.workspace.getConfiguration("ruling").get("path", ""), folders);
  // Node runs npm's wrapper for Windows only through a shell.
  const shell = program.endsWith(".cmd");
  const server = { command: shell ? `"${program}"` : program, args: ["server"], options: { shell } };
  client = new LanguageClient("ruling", "cargo ruling", server, { documentSelector, outputChannel });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Could not run "${program} server". Install cargo-ruling, or set ruling.path.`);
  }
}

async function deactivate() {
  if (client?.isRunning()) {
    await client.dispose();
  }
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const outputChannel = vscode.window.createOutputChannel("cargo ruling", { log: true });
  const restart = () => {
    restarting = restarting
      .then(deactivate)
      .catch((error) => outputChannel.error(error))
      .then(() => start(outputChannel));
    return restarting;
  };
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("ruling.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("ruling.path") && restart()),
  );
  return restart();
}

module.exports = { activate, deactivate };
