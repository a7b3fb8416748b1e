// Gives the editor a chat model of its own, which passes each request on to the tests' endpoint.
const vscode = require("vscode");

const model = { id: "house-model", name: "House model", family: "house", version: "1" };
const limits = { maxInputTokens: 100000, maxOutputTokens: 10000, capabilities: {} };

exports.activate = () => {
  vscode.lm.registerLanguageModelChatProvider("tests", {
    provideLanguageModelChatInformation: () => [{ ...model, ...limits }],
    provideTokenCount: async () => 1,
    async provideLanguageModelChatResponse(_model, turns, _options, progress) {
      const messages = turns.map((turn) => ({ content: turn.content[0].value }));
      const request = { method: "POST", body: JSON.stringify({ messages }) };
      const reply = await (await fetch(process.env.TEST_ENDPOINT, request)).json();
      progress.report(new vscode.LanguageModelTextPart(reply.choices[0].message.content));
    },
  });
};
