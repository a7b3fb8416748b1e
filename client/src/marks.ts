/** Paints the states that the server sends: a mark in the gutter and a sum in the status bar. */
import * as vscode from "vscode";
import { STATES, type State, type States } from "./protocol";
import { chosenLlm } from "./settings";

// A shape for each state, so that colour is never the only difference.
const SHAPES: Record<State, string> = {
  aligned: '<path stroke="#3fa34d" d="M4 8.5l3 3 5-7"/>',
  misaligned: '<path stroke="#e5484d" d="M4.5 4.5l7 7m0-7l-7 7"/>',
  stale: '<path stroke="#c99700" d="M8 4l4.5 8h-9z"/>',
  unverified: '<circle stroke="#8b8b8b" cx="8" cy="8" r="3.5"/>',
  unreadable: '<path stroke="#3b8eea" d="M4.5 4.5h7v7h-7z"/>',
};

function decoration(state: State): vscode.TextEditorDecorationType {
  const style = 'fill="none" stroke-width="1.7" stroke-linecap="round" stroke-linejoin="round"';
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" ${style}>${SHAPES[state]}</svg>`;
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${btoa(svg)}`),
    gutterIconSize: "contain",
  });
}

export class Marks implements vscode.Disposable {
  private readonly files = new Map<string, States>();
  private readonly decorations = new Map(STATES.map((state) => [state, decoration(state)]));
  private readonly status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  private readonly listeners = [
    vscode.window.onDidChangeVisibleTextEditors(() => this.paint()),
    vscode.window.onDidChangeActiveTextEditor(() => this.paint()),
  ];

  update(states: States): void {
    if (states.problem) this.files.set(states.uri, states);
    else this.files.delete(states.uri);
    this.paint();
  }

  clear(): void {
    this.files.clear();
    this.paint();
  }

  of(editor: vscode.TextEditor | undefined): States | undefined {
    return editor && this.files.get(editor.document.uri.toString());
  }

  private paint(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const marks = this.of(editor)?.marks ?? [];
      for (const [state, type] of this.decorations) {
        const lines = marks.filter((mark) => mark.state === state);
        const ranges = lines.map(({ line }) => new vscode.Range(line, 0, line, 0));
        editor.setDecorations(type, ranges);
      }
    }
    const active = this.of(vscode.window.activeTextEditor);
    void vscode.commands.executeCommand("setContext", "optmd.paired", active !== undefined);
    if (active) this.summarise(active);
    else this.status.hide();
  }

  private summarise({ counts, findings, unsettled = 0 }: States): void {
    const present = STATES.filter((state) => counts[state]);
    const parts = present.map((state) => `${counts[state]} ${state}`);
    if (unsettled > 0) parts.unshift(`${unsettled} to settle`);
    const settled = present.length === 1 && present[0] === "aligned";
    const icon = findings || unsettled ? "warning" : settled ? "check" : "circle-large-outline";
    this.status.name = "optmd";
    this.status.text = `$(${icon}) optmd: ${parts.join(", ") || "no anchors"}`;
    this.status.tooltip = vscode.workspace.isTrusted
      ? `LLM: ${chosenLlm() || "not chosen"}. Click for the panel.`
      : "Restricted Mode: hover and rules work, and nothing runs.";
    this.status.command = "optmd.showPanel";
    this.status.show();
  }

  dispose(): void {
    vscode.Disposable.from(this.status, ...this.listeners, ...this.decorations.values()).dispose();
  }
}
