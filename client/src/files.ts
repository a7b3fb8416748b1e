/** Which files are ours, and the commands that need the user to pick one. */
import * as vscode from "vscode";

const EXAMPLE = `# Workshop

We make tables and chairs. A table takes 4 hours and a chair takes 1 hour.
We have at most 40 hours a week. We must make at least 8 chairs.

A table earns $90 and a chair earns $20. How many of each should we make to earn the most?
`;

export function isProblem(uri: vscode.Uri): boolean {
  return uri.path.endsWith(".opt.md");
}

/** As the editor spells it: the server's `c:` is its `c%3A`. */
export function respelled(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}

export function isOurs(document: vscode.TextDocument): boolean {
  if (document.uri.scheme !== "file") return false;
  const marked = () => /^\s*# opt(md)?:/m.test(document.getText());
  return isProblem(document.uri) || (document.languageId === "python" && marked());
}

/** The file in the active tab, also if it is not text, as a workbook is not. */
export function activeFile(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const isFile = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
  const uri = isFile ? input.uri : vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === "file" ? uri : undefined;
}

export async function newProblem(): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const picked = await vscode.window.showSaveDialog({
    defaultUri: folder && vscode.Uri.joinPath(folder, "workshop.opt.md"),
    filters: { Problems: ["md"] },
  });
  if (!picked) return;
  const uri = picked.with({ path: picked.path.replace(/(\.opt)?(\.md)?$/, ".opt.md") });
  const edit = new vscode.WorkspaceEdit();
  edit.createFile(uri, { ignoreIfExists: true, contents: Buffer.from(EXAMPLE) });
  await vscode.workspace.applyEdit(edit);
  await vscode.window.showTextDocument(uri);
}

/** The script to adopt, then its problem if there is one, starting from the active file. */
export async function filesToLink(active: vscode.Uri | undefined): Promise<string[] | undefined> {
  if (active?.path.endsWith(".py")) return [active.toString()];
  const [script] =
    (await vscode.window.showOpenDialog({
      title: "The gurobipy script to link",
      defaultUri: active && vscode.Uri.joinPath(active, ".."),
      filters: { Python: ["py"] },
    })) ?? [];
  const problem = active && isProblem(active) ? [active.toString()] : [];
  return script && [script.toString(), ...problem];
}

export async function save(uri: string): Promise<void> {
  await (await vscode.workspace.openTextDocument(vscode.Uri.parse(uri))).save();
}
