// Two functions that take turns, and make no system call. On a busy machine the
// kernel tends to switch tasks in one, and V8's ticks would pile up there.
'use strict';

function hot() {
  let sum = 0;
  for (let i = 0; i < 3e6; i++) sum = (sum + i) % 1000003;
  return sum;
}

function cold() {
  let sum = 0;
  for (let i = 0; i < 1e6; i++) sum = (sum + i) % 1000033;
  return sum;
}

// Enough turns to outweigh node's start-up, which only the kernel samples whole.
for (let turn = 0; turn < 400; turn++) {
  hot();
  cold();
}
