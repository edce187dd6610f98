// A program with one slow line, for make demo.
// usage: node orders.js [serve]
"use strict";

const customers = new Set(Array.from({ length: 2000 }, (_, i) => `c${2 * i}`));
const orders = Array.from({ length: 4000 }, (_, i) => `c${i}`);

function isKnown(customer) {
	return [...customers].includes(customer);
}

const countKnown = () => orders.filter(isKnown).length;

if (process.argv[2] === "serve") {
	setInterval(countKnown, 50);
	console.log("ready");
} else {
	for (let i = 0; i < 6; i++) countKnown();
}
