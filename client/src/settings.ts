import { homedir } from "node:os";
import * as vscode from "vscode";

export const OPENAI = "https://api.openai.com/v1";
export const log = vscode.window.createOutputChannel("optmd", { log: true });

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("optmd");
}

/** A setting that names an endpoint or a program. Its scope keeps workspaces from setting it. */
export function userSetting(name: string): string {
  return settings().get(name, "").trim();
}

/** Windows' "Copy as path" adds the quotes. */
export function pathSetting(name: string): string {
  return userSetting(name)
    .replace(/^"(.*)"$/, "$1")
    .replace(/^~(?=$|[\\/])/, homedir);
}

/** Empty until the user has chosen: neither a download nor a remote call starts unasked. */
export function chosenLlm(): string {
  return userSetting("llm") || (process.env.OPTMD_LLM ?? "");
}

/** A key belongs to one endpoint, so that changing the address never sends it elsewhere. */
export function keyName(endpoint: string): string {
  return `key for ${endpoint}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
