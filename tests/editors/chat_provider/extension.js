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
      const events = await (await fetch(process.env.TEST_ENDPOINT, request)).text();
      // The endpoint streams, with the whole reply in its first event.
      const first = JSON.parse(events.match(/^data: (.*)/)[1]);
      progress.report(new vscode.LanguageModelTextPart(first.choices[0].delta.content));
    },
  });
};
