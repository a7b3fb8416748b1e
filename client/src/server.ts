import { mkdir } from "node:fs/promises";
import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn } from "vscode-languageclient/node";
import { serverCommand } from "./environment";
import { chosenLlm, keyName, log, messageOf, pathSetting, settings, userSetting } from "./settings";

/** The language server's life: started on first use, restarted one restart at a time. */
export class Server {
  private client?: Promise<LanguageClient | undefined>;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly listen: (client: LanguageClient) => void,
  ) {}

  /** Undefined if it could not start; the user has then been told why. */
  start(): Promise<LanguageClient | undefined> {
    return (this.client ??= this.launch());
  }

  restart(): void {
    if (this.client) this.client = this.stop().then(() => this.launch());
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error) => log.warn(messageOf(error)));
  }

  private async launch(): Promise<LanguageClient | undefined> {
    try {
      const cwd = this.context.globalStorageUri.fsPath;
      await mkdir(cwd, { recursive: true });
      const [command, ...args] = await serverCommand(this.context);
      const client = new LanguageClient(
        "optmd",
        { command, args, options: { cwd, env: await this.variables() } },
        {
          documentSelector: [
            { scheme: "file", pattern: "**/*.opt.md" },
            { scheme: "file", language: "python" },
          ],
          outputChannel: log,
          revealOutputChannelOn: RevealOutputChannelOn.Never,
          initializationOptions: {
            llm: chosenLlm() || "none",
            trusted: vscode.workspace.isTrusted,
            syncOnSave: settings().get<boolean>("syncOnSave"),
            timeLimit: settings().get<number>("solve.timeLimit"),
            python: pathSetting("solve.python") || undefined,
            asksForHints: true,
            extension: true,
          },
        },
      );
      this.listen(client);
      await client.start();
      return client;
    } catch (error) {
      void this.explain(error);
      return undefined;
    }
  }

  private async variables(): Promise<NodeJS.ProcessEnv> {
    const endpoint = userSetting("endpoint");
    if (!endpoint) return process.env;
    const key = await this.context.secrets.get(keyName(endpoint));
    // A key from the environment is for the environment's endpoint, and no other.
    const own = endpoint === (process.env.OPENAI_BASE_URL ?? OPENAI);
    const inherited = own ? process.env.OPENAI_API_KEY : undefined;
    return { ...process.env, OPENAI_BASE_URL: endpoint, OPENAI_API_KEY: key || inherited };
  }

  private async explain(error: unknown): Promise<void> {
    const message = `optmd could not start. ${messageOf(error)}`;
    log.error(message);
    const buttons = ["Try Again", "Settings", "Show Log"] as const;
    const choice = await vscode.window.showErrorMessage(message, ...buttons);
    if (choice === "Try Again") this.restart();
    if (choice === "Show Log") log.show();
    if (choice === "Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "@ext:optmd.optmd");
    }
  }
}

export const OPENAI = "https://api.openai.com/v1";
