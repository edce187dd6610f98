// A program with one slow line, for make demo.
// usage: node orders.js [serve]
"use strict";

const customers = new Set(Array.from({ length: 2000 }, (_, i) => `c${2 * i}`));
const orders = Array.from({ length: 4000 }, (_, i) => `c${i}`);

function countKnown() {
	let count = 0;
	for (const customer of orders) {
		if ([...customers].includes(customer)) count++;
	}
	return count;
}

if (process.argv[2] === "serve") {
	setInterval(countKnown, 50);
	console.log("ready");
} else {
	for (let i = 0; i < 6; i++) countKnown();
}
