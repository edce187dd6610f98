// Every node below the profiled command loads this with --require. It records
// which script the process runs, passes V8's flags on to the nodes that the
// process spawns, and makes up for those flags if this node got none.
'use strict';

/**
 * @typedef {object} Settings
 * @property {string[]} flags for the command line of a node
 * @property {string} names the file that lists the processes
 * @property {string} folder where V8's jitdumps or tick logs belong
 * @property {string} cwd that of d8-perf, to which scripts are relative
 * @property {number} interval microseconds between ticks; 0 if the kernel samples
 */

/** @param {Settings} settings */
function preload({flags, names, folder, cwd, interval}) {
  const fs = require('fs');
  const path = require('path');
  // Loading worker_threads or child_process here would slow every node's start.
  const isMainThread = !('disabled' in process.chdir);
  const release = parseInt(process.versions.node);
  const ownLog = new RegExp(`^isolate-0x\\w+-${process.pid}-\\w+\\.log$`);

  /**
   * The program must run even if its profile will lack something.
   * @param {() => void} step
   * @returns {boolean} whether the step succeeded
   */
  function attempt(step) {
    try {
      step();
      return true;
    } catch {
      return false;
    }
  }

  // V8 writes its log to stdout if it cannot create the file.
  const mayWriteLogs = () => attempt(() => fs.accessSync(folder, fs.constants.W_OK));

  function recordName() {
    const script = process.execArgv.some(arg => /^-(e|p|pe|-eval|-print)\b/.test(arg)) ?
        '' : process.argv[1] || '';
    const relative = script && path.relative(cwd, script);
    const name = relative.startsWith('..') ? path.basename(script) : relative;
    fs.appendFileSync(names, `${process.pid} node ${name}`.trim().replace(/\n/g, ' ') + '\n');
  }

  // A node that is spawned by its path does not go through the wrapper on PATH.
  /** @param {any} message */
  function addFlags({process: child}) {
    const {spawn} = child;
    /** @this {unknown} @param {any} options */
    const value = function(options) {
      if (options?.file === process.execPath && options.args &&
          (!interval || (!options.uid && mayWriteLogs())))
        options.args.splice(1, 0, ...flags);
      return spawn.call(this, options);
    };
    Object.defineProperty(child, 'spawn', {value, configurable: true, writable: true});
  }

  function passFlagsOn() {
    // node 18 does not announce its children.
    if (release < 20)
      addFlags({process: require('child_process').ChildProcess.prototype});
    else
      require('diagnostics_channel').subscribe('child_process', addFlags);
    // A Worker refuses V8's flags, and programs often hand it this list.
    process.execArgv = process.execArgv.filter(arg => !flags.includes(arg));
  }

  // Each Worker opens a log of its own, which a program that has given up root may
  // not create. "+" is a file in /tmp that has no name.
  function divertLogsAfterSetuid() {
    const {setuid} = process;
    if (!setuid) return;
    process.setuid = id => {
      setuid(id);
      const {setFlagsFromString} = require('v8');
      if (!mayWriteLogs()) setFlagsFromString('--logfile=+ --no-logfile-per-isolate');
      // In node 18 each Worker reopens the perf map too, and aborts if it may not.
      if (process.versions.node.startsWith('18.')) setFlagsFromString('--no-perf-basic-prof');
    };
  }

  // NODE_OPTIONS cannot say where V8's files go, so they are in the user's folder.
  function moveFiles() {
    const dump = `jit-${process.pid}.dump`;
    if (!process.execArgv.some(arg => /^--(prof$|log)/.test(arg)))
      for (const name of fs.readdirSync('.'))
        if (ownLog.test(name)) fs.unlinkSync(name);
    if (fs.lstatSync(dump).isFile()) fs.renameSync(dump, path.join(folder, dump));
  }

  // NODE_OPTIONS may not hold --prof, so a node without it samples itself, through
  // a session that opens no port. A file stays empty until its piece is saved.
  function profileInPieces() {
    const session = new (require('inspector').Session)();
    const {threadId} = require('worker_threads');
    let file = '';
    const start = () => {
      file = path.join(folder, `isolate-0x${threadId}-${process.pid}-${Date.now()}.cpuprofile`);
      fs.writeFileSync(file, '');
      session.post('Profiler.start');
    };
    const save = () => session.post('Profiler.stop', (error, result) => {
      if (!error) attempt(() => fs.writeFileSync(file, JSON.stringify(result.profile)));
    });

    session.connect();
    session.post('Profiler.enable');
    session.post('Profiler.setSamplingInterval', {interval});
    start();
    setInterval(() => attempt(() => (save(), start())), 2000).unref();
    process.on('exit', save);
  }

  function prepareTicks() {
    if (!fs.readdirSync(folder).some(name => ownLog.test(name)))
      profileInPieces();
    // node 26 leaves out the idle ticks, which tell a wait from a blocked event loop.
    else if (isMainThread && release >= 26)
      require('v8').setFlagsFromString('--prof-include-idle');
  }

  if (isMainThread) attempt(recordName);
  if (isMainThread) attempt(divertLogsAfterSetuid);
  attempt(interval ? prepareTicks : moveFiles);
  attempt(passFlagsOn);
}
