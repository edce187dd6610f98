// Loaded into node with --require, this does what d8 does by itself under
// --scope-linux-perf-to-mark-measure: sampling starts at each
// performance.mark() and stops at each performance.measure().
'use strict';

/**
 * @param {number} commandFd where the sampler reads commands
 * @param {number} ackFd where it answers each with five bytes
 * @param {bigint} inode of the command pipe
 */
function scope(commandFd, ackFd, inode) {
  const fs = require('fs');
  const {performance} = require('perf_hooks');
  const {mark, measure} = performance;
  const ack = Buffer.alloc(5);

  // A forked node inherits the --require, but not the descriptors.
  try {
    if (fs.fstatSync(commandFd, {bigint: true}).ino !== inode) return;
  } catch {
    return;
  }

  /** @param {string} command */
  function send(command) {
    try {
      fs.writeSync(commandFd, command + '\n');
      fs.readSync(ackFd, ack);
    } catch {
      // The sampler is gone, which is no fault of the program's.
    }
  }

  // Plain assignment will not do: in node 18 the methods are read-only.
  /** @type {(name: string, value: Function) => void} */
  const replace = (name, value) => Object.defineProperty(
      performance, name, {value, configurable: true, writable: true});

  replace('mark', function(...args) {
    const entry = mark.apply(this, args);
    send('enable');
    return entry;
  });
  replace('measure', function(...args) {
    send('disable');
    return measure.apply(this, args);
  });
}
