// Has the TypeScript compiler translate 1.8 MB of its own source to ES5.
// usage: node compile.js PACKAGE-FOLDER [TIMES [SECONDS]]
// It goes on past TIMES until it has used SECONDS of processor time.
'use strict';

const [folder, times = '1', seconds = '0'] = process.argv.slice(2);
const ts = require(folder);
const source = require('fs').readFileSync(
    folder + '/lib/typingsInstaller.js', 'utf8');

function usedSeconds() {
  const {user, system} = process.cpuUsage();
  return (user + system) / 1e6;
}

for (let i = 0; i < Number(times) || usedSeconds() < Number(seconds); i++)
  ts.transpileModule(source, {compilerOptions: {target: 'es5'}});
