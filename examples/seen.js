// Prints those of its arguments that a filter in a server has not seen, and adds them.
// node seen.js redis://localhost:6379 KEY ITEM...
const { createClient } = require("redis");

async function main(url, key, ...items) {
  const client = createClient({ url });
  await client.connect();
  const [answers, , failure] = await client.sendCommand(["BITSIFT.ADD", key, ...items]);
  await client.quit();
  for (const [i, answer] of [...answers].entries()) {
    if (answer === "1") console.log(items[i]);
  }
  if (failure) throw new Error(`${items[answers.length]}: ${failure}`);
}

main(...process.argv.slice(2));
