// Writes the loader's files into a build: `embed.js`, its types, and the page that reads config.json for the launcher.
//
//     node scripts/bundle-loader.js dist

import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build, rolldown } from "rolldown";
import { minify } from "terser";

const STATIC_DIRECTORY = join(import.meta.dirname, "../static");
/** Properties that only the loader's modules share. A name that is stored, posted, public or the DOM's must not match. */
const INTERNAL_PROPERTY =
  /^(bridge|connect|dismiss|dropPort|element|emit|frame|handles|hash|hasPort|identity|index|isLoadedIn|kind|layer|load|loadAppearance|owner|post|refresh|render|request|retry|row|serialize|session|settle|side|status|storeChannel|subscribe|sync)$/;
const GLOBAL_DECLARATION = `/** The global that \`embed.js\` defines. */
declare var YewChatbot: {
  /** Shows a chat: inside \`target\`, else behind a launcher. */
  mount(options?: YewChatbot.MountOptions): YewChatbot.Chat;
  /** The chat that \`data-*\` attributes on the script tag mounted. */
  chat?: YewChatbot.Chat;
};`;

const outputDirectory = process.argv[2];

const bundle = await rolldown({ input: join(STATIC_DIRECTORY, "loader/script.js") });
const { output } = await bundle.generate({ format: "iife", minify: true });
const { code = "" } = await minify(output[0].code, {
  ecma: 2020,
  compress: { passes: 2, hoist_funs: true, sequences: false, unsafe_arrows: true },
  mangle: { properties: { regex: INTERNAL_PROPERTY, builtins: true } },
});
await writeFile(join(outputDirectory, "embed.js"), code);

const types = await readFile(join(STATIC_DIRECTORY, "loader/types.d.ts"), "utf8");
const members = types.replace(/^\/\/.*\n+/, "").replace(/^(?=.)/gm, "  ");
await writeFile(join(outputDirectory, "embed.d.ts"), `${GLOBAL_DECLARATION}\n\ndeclare namespace YewChatbot {\n${members}}\n`);

await copyFile(join(STATIC_DIRECTORY, "appearance.html"), join(outputDirectory, "appearance.html"));
await build({ input: join(STATIC_DIRECTORY, "appearance.js"), output: { file: join(outputDirectory, "appearance.js"), minify: true } });
