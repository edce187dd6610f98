// A program with one slow line in each function.
// usage: node lines.js [worker|spin]
'use strict';

const { Worker, isMainThread } = require('worker_threads');

/** @param {string} text */
function parseAll(text) {
  let count = 0;
  for (let i = 0; i < 150000; i++) {
    count += i & 1;
    count += JSON.parse(text).length; // the slow line
    count %= 1000003;
  }
  return count;
}

function spinInWorker() {
  let sum = 0;
  for (let i = 0; i < 1e8; i++) sum = (sum + i * 3) % 1000033; // the spinning line
  return sum;
}

if (!isMainThread || process.argv[2] === 'spin') {
  spinInWorker();
} else {
  if (process.argv[2] === 'worker') new Worker(__filename);
  parseAll(JSON.stringify(Array.from({ length: 40 }, (_, i) => ({ i }))));
}
