// The options that change the shell's layout. Each combination of them is prerendered.

/** @typedef {{ uploads: boolean, conversations: boolean }} Variant */

/** @type {Variant[]} */
export const VARIANTS = [false, true].flatMap((uploads) => [false, true].map((conversations) => ({ uploads, conversations })));

/** @type {(variant: Variant) => number} */
export const getVariantIndex = ({ uploads, conversations }) =>
  VARIANTS.findIndex((variant) => variant.uploads === uploads && variant.conversations === conversations);
