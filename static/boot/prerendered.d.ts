// The module that scripts/bundle-boot.js generates.

export interface Prerendered {
  /** By locale tag, the markup of the chat while it loads, with one queued message. See `getVariantIndex`. */
  markup: Record<string, string[]>;
  /** The rules that the markup uses. */
  css: string;
  /** The values that apply if no option sets them. A brand may have chosen them. */
  defaults: { theme: string; accent: string };
  /** The options whose values a brand changes, so that only the wasm module knows the result. */
  overriddenOptions: string[];
}

/** `null` if the wasm module could not be run during the build. */
export const PRERENDERED: Prerendered | null;

/** The messages of `boot.ftl`, and `embed-reload`, by locale tag and id. The first locale is the fallback. */
export const MESSAGES: Record<string, Record<string, string>>;
