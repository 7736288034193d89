// Usage: node customer.js SDK BINDING URL
//
// Orders prints from the agent at URL, and prints what it saw as JSON.
const [version, binding, url] = process.argv.slice(2);
const { connect } = await import(`./client-${version}.js`);
// A flow that never answers fails the test instead of holding it.
setTimeout(() => {
  throw new Error("the agent has not answered in two minutes");
}, 120_000).unref();
const shop = await connect(url, binding);

const poster = {
  text: "poster",
  file: { name: "art.bin", mediaType: "application/octet-stream", bytes: Buffer.from([0, 1, 254, 255]) },
};

/** Folds a stream's events into the task that they describe. */
async function follow(events) {
  const task = {};
  for await (const { id, state, note, answer } of events) {
    Object.assign(task, { id }, state && { state, note }, answer && { answer });
  }
  return task;
}

function summary({ state, note, answer }) {
  const file = answer?.file && `${answer.file.name} ${answer.file.bytes.toString("hex")}`;
  return { state, note: note || undefined, caption: answer?.data?.caption, file };
}

const asked = await shop.send(poster);
const answered = await shop.send({ text: "red" }, asked.id);
const streamAsked = await follow(shop.stream(poster));
const streamAnswered = await follow(shop.stream({ text: "blue" }, streamAsked.id));
const seen = {
  asked,
  answered,
  streamAsked,
  streamAnswered,
  fetched: await shop.get(asked.id),
  canceled: await shop.cancel((await shop.send(poster)).id),
  failed: await shop.send({ ...poster, text: "jam" }),
};
const report = Object.fromEntries(Object.entries(seen).map(([name, task]) => [name, summary(task)]));
report.unknown = { state: await shop.get("no-such-task").then(() => "found", (error) => error.name.replace(/^.*(?=TaskNotFound)/, "")) };
report.streamRefused = await follow(shop.stream({ text: "pink" }, asked.id)).catch((error) => ({ note: error.message }));
console.log(JSON.stringify(report));
