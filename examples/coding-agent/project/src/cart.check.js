import assert from "node:assert/strict";
import { test } from "node:test";
import { computeTotal } from "./cart.js";

const mugs = [{ name: "Mug", price: 1200, quantity: 2 }];

test("an empty cart costs nothing", () => assert.equal(computeTotal([], 0), 0));
test("the quantity counts", () => assert.equal(computeTotal(mugs, 0), 2400));
test("a discount is a percentage", () => assert.equal(computeTotal(mugs, 10), 2160));
