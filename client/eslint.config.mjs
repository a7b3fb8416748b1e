import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig({
  files: ["**/*.ts"],
  extends: [typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    // The panel shows users' text, which must never be read as markup.
    "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "outerHTML" }],
  },
});
