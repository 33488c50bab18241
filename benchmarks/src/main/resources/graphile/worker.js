// Runs Graphile Worker for GraphileAdapter. It reads a command a line, and answers each with "done".
// While a worker runs, it also prints how many jobs have started, and when the first did.
const readline = require("node:readline");
const { run, runMigrations, Logger } = require("graphile-worker");

const logger = new Logger(() => () => {});
let runner, reporter;

async function start(connectionString) {
  let runs = 0, reported = 0, first;
  const job = () => {
    if (runs++ === 0) first = Date.now() * 1000;
  };
  reporter = setInterval(() => {
    if (runs > reported) console.log(`${(reported = runs)} ${first}`);
  }, 5);
  runner = await run({
    logger,
    noHandleSignals: true,
    taskList: { job },
    parsedCronItems: [],
    preset: {
      worker: {
        connectionString,
        concurrentJobs: 20,
        maxPoolSize: 24,
        localQueue: { size: 500 },
        completeJobBatchDelay: 0,
        failJobBatchDelay: 0,
      },
    },
  });
}

async function stop() {
  clearInterval(reporter);
  await runner.stop();
}

const commands = { start, stop, install: (connectionString) => runMigrations({ connectionString, logger }) };

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [command, url] = line.split(" ");
    await commands[command](url);
    console.log("done");
  }
  process.exit(0);
})();
