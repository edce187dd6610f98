// Programs for d8-perf --pid to attach to. The first argument picks one, which
// prints "ready" when it is doing what the test is about.
"use strict";
const { writeSync } = require("fs");
const http = require("http");
const { Worker, parentPort } = require("worker_threads");

const ready = () => writeSync(1, "ready\n");

function hotFunction(rounds) {
	let sum = 0;
	for (let i = 0; i < rounds; i++) sum = (sum + i) % 1000003;
	return sum;
}

function workerFunction(rounds) {
	let sum = 0;
	for (let i = 0; i < rounds; i++) sum = (sum + i) % 1000033;
	return sum;
}

// By the time that it says so, V8 has optimised it in the middle of its loop.
function stuckFunction() {
	for (let i = 0, sum = 0; sum >= 0; i++) {
		sum = (sum + i) % 1000003;
		if (i === 3e7) ready();
	}
}

function caller() {
	stuckFunction();
	throw new Error("the loop ended");
}

// Many short calls have V8 optimise it as a whole, as in a long-running service.
function repeat(work) {
	for (let i = 0; i < 2e4; i++) work(10);
	setInterval(work, 10, 1e6);
}

function busy() {
	repeat(hotFunction);
	process.on("SIGUSR2", () => process.exit(5));
}

function startWorker(program) {
	return new Worker(__filename, { argv: [program] });
}

const programs = {
	busy() {
		busy();
		ready();
	},
	stuck: caller,
	"stuck-worker": () => startWorker("stuck"),
	regexp() {
		ready();
		/^(a+)+$/.test("a".repeat(60) + "b");
	},
	workers() {
		busy();
		startWorker("work").once("message", ready);
	},
	work() {
		repeat(workerFunction);
		parentPort.once("message", () => process.exit());
		parentPort.postMessage(0);
	},
	// Each SIGUSR2 starts two workers: one exits, and one is terminated.
	"short-workers"() {
		process.on("SIGUSR2", () => {
			const first = startWorker("work");
			const second = startWorker("work");
			first.on("message", () => setTimeout(() => first.postMessage(0), 500));
			first.on("exit", () => second.terminate().then(() => console.log("gone")));
		});
		setInterval(() => {}, 1e6);
		ready();
	},
	listener() {
		for (const signal of ["SIGHUP", "SIGINT", "SIGUSR1", "SIGUSR2", "SIGWINCH"])
			process.on(signal, () => process.exit(9));
		setInterval(() => {}, 1e6);
		ready();
	},
	"former-listener"() {
		process.on("SIGUSR1", ready).off("SIGUSR1", ready);
		programs.busy();
	},
	"mock-process"() {
		programs.busy();
		Object.assign(globalThis, { process: {} });
	},
	cluster() {
		const cluster = require("cluster");
		if (cluster.isPrimary) cluster.fork();
		else programs.busy();
	},
	// The main thread blocks until the FIFO "gate" is opened and closed.
	blocked() {
		busy();
		ready();
		require("fs").readFileSync("gate");
	},
	server() {
		http.createServer((_, response) => response.end(`${hotFunction(3e5)}`))
			.listen(Number(process.argv[3]), "127.0.0.1", ready);
	},
	// Any failed request ends this with an exception. SIGUSR2 ends it well.
	client() {
		let count = 0;
		const get = () => http.get(`http://127.0.0.1:${process.argv[3]}`, { agent: false }, async (response) => {
			let body = "";
			for await (const part of response) body += part;
			require("assert").strictEqual(body, "715003");
			if (++count === 20) ready();
			setTimeout(get, 2);
		});
		process.on("SIGUSR2", () => process.exit());
		get();
		get();
	},
};

programs[process.argv[2]]();
