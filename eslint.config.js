import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/dist/", "**/target/", ".tools/", "bench/.cache/", "test-results/", "static/vendor/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-var": "error",
      "prefer-const": "error",
      // Playwright reads a fixture's dependencies from its first parameter, even when there are none.
      "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }],
    },
  },
  { ignores: ["static/**"], languageOptions: { globals: globals.node } },
  {
    files: ["bench/peers/*.{js,jsx}"],
    // The bundler defines OPTIONS. ESLint does not see that JSX uses a component.
    languageOptions: { globals: { OPTIONS: "readonly" } },
    rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^[A-Z]", argsIgnorePattern: "^[A-Z]" }] },
  },
];
