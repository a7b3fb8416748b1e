/** The extension finds and starts the server, and shows what it sends. */
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { activeFile, filesToLink, isOurs, isProblem, newProblem, respelled, save } from "./files";
import { chat, chooseLlm, editorModel } from "./llm";
import { Marks } from "./marks";
import { Panel } from "./panel";
import type { States } from "./protocol";
import { Server } from "./server";
import { chosenLlm, log, settings } from "./settings";

let server: Server;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context, listen);
  const marks = new Marks();
  const panel = new Panel(vscode.Uri.joinPath(context.extensionUri, "dist"), server);

  function listen(client: LanguageClient): void {
    client.onDidChangeState(() => {
      marks.clear();
      // A new server follows the panel's problem only once it has been asked for it.
      void panel.refresh();
    });
    client.onRequest("optmd/chatModel", async () => (await editorModel()).id);
    client.onRequest("optmd/chat", chat);
    client.onNotification("optmd/save", ({ uri }: { uri: string }) => void save(uri));
    client.onNotification("optmd/solved", ({ uri }: { uri: string }) => panel.show(respelled(uri)));
    client.onNotification("optmd/reportChanged", () => void panel.refresh());
    client.onNotification("optmd/llmFailed", (failure: LlmFailure) => void offerChoice(failure));
    client.onNotification("optmd/states", ({ uri, problem, ...rest }: States) => {
      const states = { ...rest, uri: respelled(uri), problem: problem && respelled(problem) };
      marks.update(states);
      if (states === marks.of(vscode.window.activeTextEditor)) followEditor();
    });
  }

  function followEditor(): void {
    const problem = marks.of(vscode.window.activeTextEditor)?.problem;
    if (problem && problem !== panel.problem) panel.follow(problem);
  }

  async function offerChoice({ message, command, args }: LlmFailure): Promise<void> {
    const reason = chosenLlm() ? message : "optmd needs an LLM to write this script.";
    const wanted = await vscode.window.showWarningMessage(reason, "Choose LLM");
    if (wanted && (await chooseLlm(context.secrets))) await execute(command, ...args);
  }

  /** Runs a command on the active file, or on the panel's problem while that has the focus. */
  const onCurrent = (action: (uri: string) => unknown) => () => {
    const uri = activeFile()?.toString() ?? panel.problem;
    return uri ? action(uri) : vscode.window.showInformationMessage("Open a .opt.md file first.");
  };

  const commands: Record<string, (...args: string[]) => unknown> = {
    "optmd.editor.sync": onCurrent((uri) => execute("optmd.sync", uri)),
    "optmd.editor.solve": onCurrent((uri) => execute("optmd.solve", uri)),
    "optmd.editor.fixAll": onCurrent((uri) => execute("optmd.fixAll", uri)),
    "optmd.editor.acceptAll": onCurrent((uri) => execute("optmd.acceptAll", uri)),
    "optmd.editor.cancel": () => execute("optmd.cancel"),
    "optmd.editor.link": link,
    "optmd.askForHint": regenerateWithHint,
    "optmd.showPanel": onCurrent((uri) => panel.show(panel.problem ?? uri)),
    "optmd.chooseLlm": () => chooseLlm(context.secrets),
    "optmd.newProblem": newProblem,
    "optmd.showLog": () => log.show(),
    "optmd.restart": () => server.restart(),
  };
  const startFor = (document: vscode.TextDocument) => isOurs(document) && void server.start();

  context.subscriptions.push(
    log,
    marks,
    vscode.window.registerWebviewPanelSerializer("optmd", panel),
    ...Object.entries(commands).map(([id, run]) => vscode.commands.registerCommand(id, run)),
    vscode.window.onDidChangeActiveTextEditor(followEditor),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidSaveTextDocument(startFor),
    vscode.workspace.onWillSaveTextDocument(catchUp),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    context.secrets.onDidChange(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("optmd")) server.restart();
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export function deactivate(): Promise<void> {
  return server.stop();
}

/** With the command that wanted the LLM, to run again once there is one. */
interface LlmFailure {
  message: string;
  command: string;
  args: string[];
}

async function execute(command: string, ...args: string[]): Promise<void> {
  const client = await server.require();
  await client?.sendRequest("workspace/executeCommand", { command, arguments: args });
}

/** A save by hand during set-up or a restart would otherwise go unseen. */
function catchUp({ document, reason }: vscode.TextDocumentWillSaveEvent): void {
  const syncs = reason === vscode.TextDocumentSaveReason.Manual && settings().get("syncOnSave");
  if (syncs && !server.running && vscode.workspace.isTrusted && isProblem(document.uri)) {
    void execute("optmd.sync", document.uri.toString());
  }
}

async function link(): Promise<void> {
  const files = await filesToLink(vscode.window.activeTextEditor?.document.uri);
  if (files) await execute("optmd.link", ...files);
}

async function regenerateWithHint(...args: string[]): Promise<void> {
  const hint = await vscode.window.showInputBox({
    title: "Regenerate with a hint",
    prompt: "Say what the code should do differently.",
    placeHolder: "The limit is for each week, not for the total.",
  });
  if (hint) await execute("optmd.regenerate", ...args, hint);
}
