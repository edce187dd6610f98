const { Worker, isMainThread } = require('worker_threads');

function mainLoop() {
  let sum = 0;
  for (let i = 0; i < 2e7; i++) sum = (sum + i * i) % 1000003;
  return sum;
}

function workerLoop() {
  let kept = [];
  for (let i = 0; i < 4e6; i++) kept[i % 50000] = { i };
  return kept;
}

if (isMainThread) {
  new Worker(__filename);
  mainLoop();
} else {
  workerLoop();
}
