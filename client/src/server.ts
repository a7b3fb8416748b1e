import { mkdir } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { serverCommand } from "./environment";
import {
  OPENAI,
  chosenLlm,
  keyName,
  log,
  messageOf,
  pathSetting,
  settings,
  userSetting,
} from "./settings";
import { FOLLOWED, Unsaved } from "./unsaved";

/** The language server's life: started on first use, restarted one restart at a time. */
export class Server {
  private client?: Promise<LanguageClient | undefined>;
  private unsaved?: Unsaved;
  private restartWaits = false;
  private failed = false;
  running = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly listen: (client: LanguageClient) => void,
  ) {}

  /** Undefined if it could not start; the user has then been told why. */
  start(): Promise<LanguageClient | undefined> {
    return (this.client ??= this.launch());
  }

  /** For something that the user has just asked for, which deserves another try and its message. */
  require(): Promise<LanguageClient | undefined> {
    if (this.failed) this.restart();
    return this.start();
  }

  restart(): void {
    if (!this.client || this.restartWaits) return;
    this.restartWaits = true;
    // The pause lets one restart serve several settings that change together.
    this.client = Promise.all([this.stop(), setTimeout(500)]).then(() => {
      this.restartWaits = false;
      return this.launch();
    });
  }

  async stop(): Promise<void> {
    const client = await this.client;
    this.unsaved?.dispose();
    await client?.dispose().catch((error) => log.warn(messageOf(error)));
  }

  private async launch(): Promise<LanguageClient | undefined> {
    this.failed = false;
    try {
      const cwd = this.context.globalStorageUri.fsPath;
      await mkdir(cwd, { recursive: true });
      const [command, ...args] = await serverCommand(this.context);
      const client = new LanguageClient(
        "optmd",
        { command, args, options: { cwd, env: await this.variables() } },
        {
          documentSelector: FOLLOWED,
          middleware: {
            // A command works on what is on screen, also just after a keystroke.
            sendRequest: async (type, params, token, next) => {
              const method = typeof type === "string" ? type : type.method;
              if (method === "workspace/executeCommand") await this.unsaved?.send();
              return next(type, params, token);
            },
          },
          outputChannel: log,
          revealOutputChannelOn: RevealOutputChannelOn.Never,
          initializationOptions: {
            llm: chosenLlm() || "none",
            trusted: vscode.workspace.isTrusted,
            syncOnSave: settings().get<boolean>("syncOnSave"),
            shareSamples: settings().get<boolean>("shareSamples"),
            timeLimit: settings().get<number>("solve.timeLimit"),
            python: pathSetting("solve.python") || undefined,
            asksForHints: true,
            extension: true,
          },
        },
      );
      this.listen(client);
      const unsaved = (this.unsaved = new Unsaved(client));
      client.onDidChangeState(({ newState }) => {
        this.running = newState === State.Running;
        if (!this.running) unsaved.forget();
      });
      await client.start();
      await unsaved.send();
      return client;
    } catch (error) {
      this.failed = true;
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
