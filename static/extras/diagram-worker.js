// Runs Mermaid for ./diagram.js. Responds with one SVG for each theme, or with null if the source does not parse.

// @ts-expect-error The build copies it from npm.
import mermaid from "./mermaid/mermaid.js";

/** The Mermaid theme for each of the widget's themes. */
const MERMAID_THEMES = { light: "default", dark: "dark" };

/**
 * @param {string} source
 * @returns {Promise<import("./diagram.js").DiagramImage[]>}
 */
function renderImages(source) {
  return Promise.all(
    Object.entries(MERMAID_THEMES).map(async ([theme, mermaidTheme]) => {
      const { svg, width, height } = await mermaid.render("diagram", source, { config: { theme: mermaidTheme } });
      return { theme, svg, width, height };
    }),
  );
}

onmessage = async ({ data: source }) => postMessage(await renderImages(source).catch(() => null));
