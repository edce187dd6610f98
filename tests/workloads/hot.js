// Programs to profile.  The argument chooses one; each spins in functions whose
// names a profile must show.
'use strict';

/** @param {number} milliseconds */
function hotFunction(milliseconds) {
  let sum = 0;
  for (const end = cpuTime() + milliseconds; cpuTime() < end;)
    for (let i = 0; i < 100000; i++) sum = (sum + i * i) % 1000003;
  return sum;
}

/** @param {number} milliseconds */
function otherFunction(milliseconds) {
  let sum = 0;
  for (const end = cpuTime() + milliseconds; cpuTime() < end;)
    for (let i = 0; i < 100000; i++) sum = (sum + i * 3) % 1000033;
  return sum;
}

// In milliseconds. By the wall's clock, a busy machine would give few samples.
function cpuTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const programs = {
  plain() {
    hotFunction(500);
    otherFunction(100);
  },
  throws() {
    hotFunction(500);
    process.exit(7);
  },
  endless() {
    hotFunction(500);
    require('fs').writeSync(1, 'warm\n');
    hotFunction(Infinity);
  },
  deaf() {
    process.on('SIGTERM', () => {});
    hotFunction(Infinity);
  },
  forks() {
    require('child_process').fork(__filename, ['marks']);
  },
  crashes() {
    hotFunction(500);
    process.kill(process.pid, 'SIGKILL');
  },
  '</script>'() {
    hotFunction(500);
  },
  hostile() {
    programs['</script>']();
    otherFunction(100);
  },
  deep(depth = 200) {
    if (depth) return void programs.deep(depth - 1);
    require('fs').writeSync(1, 'warm\n');
    hotFunction(4000);
    require('fs').writeSync(1, 'done\n');
  },
  marks() {
    otherFunction(100);
    performance.mark('start');
    hotFunction(500);
    performance.measure('hot', 'start');
    otherFunction(100);
  },
};

programs[process.argv[2] || 'plain']();
