/** The editor's side of the panel: fetches the report, and opens what is clicked. */
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Report } from "./protocol";
import type { Server } from "./server";

export class Panel implements vscode.WebviewPanelSerializer {
  private view?: vscode.WebviewPanel;
  /** The URI of the problem on show. */
  problem?: string;

  constructor(
    private readonly dist: vscode.Uri,
    private readonly server: Server,
  ) {}

  show(problem: string): void {
    this.view ??= this.create();
    this.view.reveal(undefined, true);
    this.follow(problem);
  }

  /** After a reload of the window. The page has kept the URI of its problem. */
  deserializeWebviewPanel(view: vscode.WebviewPanel, problem: unknown): Promise<void> {
    if (this.view) view.dispose();
    else {
      this.view = this.fill(view);
      if (typeof problem === "string") this.problem ??= problem;
    }
    return Promise.resolve();
  }

  follow(problem: string): void {
    this.problem = problem;
    void this.refresh();
  }

  async refresh(): Promise<void> {
    const { problem } = this;
    if (!this.view?.visible || !problem) return;
    const client = await this.server.start();
    if (!client?.isRunning()) return;
    const report = await client.sendRequest<Report | null>("optmd/report", { uri: problem });
    if (report && problem === this.problem)
      await this.view?.webview.postMessage({ problem, report });
  }

  private create(): vscode.WebviewPanel {
    const view = vscode.window.createWebviewPanel(
      "optmd",
      "optmd",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { retainContextWhenHidden: true },
    );
    return this.fill(view);
  }

  private fill(view: vscode.WebviewPanel): vscode.WebviewPanel {
    view.webview.options = { enableScripts: true, localResourceRoots: [this.dist] };
    view.webview.html = this.page(view.webview);
    view.webview.onDidReceiveMessage((message: "ready" | Location) =>
      message === "ready" ? this.refresh() : this.open(message),
    );
    view.onDidChangeViewState(() => this.refresh());
    view.onDidDispose(() => (this.view = undefined));
    return view;
  }

  private page(webview: vscode.Webview): string {
    const file = (name: string) =>
      webview.asWebviewUri(vscode.Uri.joinPath(this.dist, name)).toString();
    const own = webview.cspSource;
    const policy = `default-src 'none'; script-src ${own}; style-src ${own}; font-src ${own}`;
    return `<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${file("panel.css")}">
        </head>
        <body><main></main><script src="${file("panel.js")}"></script></body>
      </html>`;
  }

  private async open({ uri, range: { start, end } }: Location): Promise<void> {
    const target = vscode.Uri.parse(uri);
    const shown = vscode.window.visibleTextEditors.find(
      (editor) => editor.document.uri.toString() === target.toString(),
    );
    await vscode.window.showTextDocument(target, {
      viewColumn: shown?.viewColumn ?? vscode.ViewColumn.One,
      selection: new vscode.Range(start.line, start.character, end.line, end.character),
    });
  }
}
