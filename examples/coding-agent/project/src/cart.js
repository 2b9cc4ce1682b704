/** @typedef {{ name: string, price: number, quantity: number }} Item */

/**
 * The total in cents, after a discount.
 * @param {Item[]} items
 * @param {number} percent
 * @returns {number}
 */
export function computeTotal(items, percent) {
  let subtotal = 0;
  for (const item of items) {
    subtotal += item.price;
  }
  return subtotal - percent;
}
