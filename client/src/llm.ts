/** "Choose LLM", and the editor's own chat models as an LLM for the server. */
import * as vscode from "vscode";
import type { Chat } from "./protocol";
import { OPENAI, keyName, settings, userSetting } from "./settings";

type Choice = Record<string, string>;
const ignoreFocusOut = true;

/** Whether the user chose one. */
export async function chooseLlm(secrets: vscode.SecretStorage): Promise<boolean> {
  const picked = await vscode.window.showQuickPick(
    [
      {
        label: "The editor's own models",
        detail: "Copilot, or any other chat model provider that you have installed.",
        ask: askForEditorModel,
      },
      {
        label: "An OpenAI-compatible endpoint",
        detail: "OpenAI, Azure, Ollama, LM Studio or vLLM. The key is kept in secret storage.",
        ask: () => askForEndpoint(secrets),
      },
      {
        label: "Local",
        detail: "SmolLM3-3B on this machine. No key, and nothing leaves it. For small problems.",
        ask: askToDownload,
      },
      {
        label: "None",
        detail: "Hover, rules, changed numbers and solving still work.",
        ask: () => Promise.resolve({ llm: "none" }),
      },
    ],
    { title: "Which LLM should write and verify scripts?", ignoreFocusOut },
  );
  const choice = await picked?.ask();
  for (const [name, value] of Object.entries(choice ?? {})) {
    await settings().update(name, value, vscode.ConfigurationTarget.Global);
  }
  return choice !== undefined;
}

const NO_MODELS =
  "The editor offers no chat model for optmd. Sign in to a provider, or choose another LLM.";

async function askForEditorModel(): Promise<Choice | undefined> {
  const models = await vscode.lm.selectChatModels();
  if (!models.length) return void vscode.window.showWarningMessage(NO_MODELS);
  const picked = await vscode.window.showQuickPick(
    models.map((model) => ({ id: fullId(model), label: model.name, description: model.vendor })),
    { title: "Which chat model?", ignoreFocusOut },
  );
  return picked && { editorModel: picked.id, llm: "editor" };
}

async function askForEndpoint(secrets: vscode.SecretStorage): Promise<Choice | undefined> {
  const address = await vscode.window.showInputBox({
    title: "The endpoint's base URL",
    prompt: "Your problems' text is sent there. For Ollama: http://localhost:11434/v1",
    value: userSetting("endpoint") || OPENAI,
    validateInput: (text) => (/^\s*https?:\/\/\S+\s*$/.test(text) ? null : "Start with http(s)://"),
    ignoreFocusOut,
  });
  if (!address) return undefined;
  const endpoint = address.trim();
  const name = await vscode.window.showInputBox({
    title: "The LLM's name at that endpoint",
    value: /^openai:(.*)/.exec(userSetting("llm"))?.[1],
    ignoreFocusOut,
  });
  if (!name) return undefined;
  const key = await vscode.window.showInputBox({
    title: "The API key",
    prompt: "Leave it empty for a server that needs none.",
    value: await secrets.get(keyName(endpoint)),
    password: true,
    ignoreFocusOut,
  });
  if (key === undefined) return undefined;
  await secrets.store(keyName(endpoint), key.trim());
  return { endpoint, llm: `openai:${name.trim()}` };
}

async function askToDownload(): Promise<Choice | undefined> {
  const detail =
    "optmd will install its runtime (up to 3 GB) now, and fetch SmolLM3-3B (6.2 GB) from " +
    "huggingface.co when it is first needed. It keeps a prepared copy of 3.7 GB, and needs 6 GB " +
    "of memory.";
  const agreed = await vscode.window.showInformationMessage(
    "Download the local LLM?",
    { modal: true, detail },
    "Download",
  );
  return agreed && { llm: "local" };
}

/** Two vendors may use one id, and the text must go only to the one that was chosen. */
function fullId({ vendor, id }: vscode.LanguageModelChat): string {
  return `${vendor}/${id}`;
}

export async function editorModel(): Promise<vscode.LanguageModelChat> {
  const id = userSetting("editorModel");
  const model = (await vscode.lm.selectChatModels()).find((each) => !id || fullId(each) === id);
  if (!model) throw new Error(NO_MODELS);
  return model;
}

export async function chat({ messages }: Chat, token: vscode.CancellationToken): Promise<string> {
  // The editor's API has no system role.
  const turns = messages.map(({ role, content }) =>
    role === "assistant"
      ? vscode.LanguageModelChatMessage.Assistant(content)
      : vscode.LanguageModelChatMessage.User(content),
  );
  const justification = "optmd writes and verifies your optimisation script with it.";
  const response = await (await editorModel()).sendRequest(turns, { justification }, token);
  let reply = "";
  for await (const piece of response.text) reply += piece;
  return reply;
}
