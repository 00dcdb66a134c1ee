// Starts `symbound lsp`, which does all the work.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("symbound").get("path");
  const documentSelector = [
    { language: "symbound", scheme: "file" },
    { language: "symbound", scheme: "untitled" },
    { language: "latex", scheme: "file", pattern: "**/*.tex" },
  ];
  client = new LanguageClient("symbound", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
