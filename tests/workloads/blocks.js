// Blocks the event loop twice, between timers that only keep it turning.
'use strict';

/** @type {(ms: number) => void} */
function longBlock(ms) {
  for (const end = Date.now() + ms; Date.now() < end;) for (let i = 0; i < 1e5; i++);
}

/** @type {(ms: number) => void} */
function shortBlock(ms) {
  for (const end = Date.now() + ms; Date.now() < end;) for (let i = 0; i < 1e5; i++);
}

const ticker = setInterval(() => {}, 5);

setTimeout(() => {
  shortBlock(300);
  setTimeout(() => {
    longBlock(900);
    setTimeout(() => clearInterval(ticker), 200);
  }, 300);
}, 300);
