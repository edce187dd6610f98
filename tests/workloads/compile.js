// Has the TypeScript compiler translate 1.8 MB of its own source to ES5.
// usage: node compile.js PACKAGE-FOLDER [TIMES]
'use strict';

const [folder, times = '1'] = process.argv.slice(2);
const ts = require(folder);
const source = require('fs').readFileSync(
    folder + '/lib/typingsInstaller.js', 'utf8');

for (let i = 0; i < Number(times); i++)
  ts.transpileModule(source, {compilerOptions: {target: 'es5'}});
