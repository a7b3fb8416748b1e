/** Tells the server the text of other files, such as data, for as long as they are unsaved. */
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { log, messageOf } from "./settings";

/** The language client itself keeps the server up to date on these. */
export const FOLLOWED = [
  { scheme: "file", pattern: "**/*.opt.md" },
  { scheme: "file", language: "python" },
];
const PAUSE_MS = 300;

export class Unsaved implements vscode.Disposable {
  /** The version that the server has of each, by URI. */
  private readonly sent = new Map<string, number>();
  private timer?: NodeJS.Timeout;
  private readonly listeners = [
    vscode.workspace.onDidChangeTextDocument(({ document }) => this.schedule(document)),
    vscode.workspace.onDidSaveTextDocument((document) => this.schedule(document)),
    vscode.workspace.onDidCloseTextDocument((document) => this.schedule(document)),
  ];

  constructor(private readonly client: LanguageClient) {}

  private schedule(document: vscode.TextDocument): void {
    if (document.uri.scheme !== "file") return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.send(), PAUSE_MS);
  }

  /** For a server that has just started, and so knows of none. */
  forget(): void {
    this.sent.clear();
  }

  async send(): Promise<void> {
    if (!this.client.isRunning()) return;
    const gone = new Set(this.sent.keys());
    const messages: [method: string, params: object][] = [];
    for (const document of vscode.workspace.textDocuments) {
      const { languageId, version } = document;
      const uri = document.uri.toString();
      if (vscode.languages.match(FOLLOWED, document)) {
        if (gone.delete(uri)) this.sent.delete(uri);
      } else if (document.isDirty && document.uri.scheme === "file") {
        const isOpen = gone.delete(uri);
        if (this.sent.get(uri) === version) continue;
        this.sent.set(uri, version);
        const text = document.getText();
        messages.push(
          isOpen
            ? ["didChange", { textDocument: { uri, version }, contentChanges: [{ text }] }]
            : ["didOpen", { textDocument: { uri, languageId, version, text } }],
        );
      }
    }
    for (const uri of gone) {
      this.sent.delete(uri);
      messages.push(["didClose", { textDocument: { uri } }]);
    }
    await Promise.all(
      messages.map(([name, params]) =>
        this.client.sendNotification(`textDocument/${name}`, params),
      ),
    ).catch((error) => log.warn(messageOf(error)));
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.listeners).dispose();
  }
}
