// A minified program, whose source map calls its hot function hash, in app.ts:3.
// It spins for the milliseconds of CPU time in its argument, or until it is ended.
function a(n){let s=0;for(let i=0;i<n;i++)s=(s+i)%1000003;return s}
const end=process.cpuUsage().user+1000*Number(process.argv[2]??Infinity);
(function b(){a(1e6);if(process.cpuUsage().user<end)setImmediate(b)})();
require("fs").writeSync(1,"ready\n");
//# sourceMappingURL=data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbImFwcC50cyJdLCJzb3VyY2VzQ29udGVudCI6WyJcblxuaGFzaCgpIl0sIm5hbWVzIjpbImhhc2giXSwibWFwcGluZ3MiOiI7O0FBRUEsU0FBU0EsQ0FBQztBO0E7QSJ9
