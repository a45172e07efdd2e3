// Uses Debian's node-redis, unchanged, on the port given, and prints what it got.
const { createClient } = require("redis");

async function main() {
  const client = createClient({ url: `redis://127.0.0.1:${process.argv[2]}` });
  await client.connect();
  const results = [
    await client.bf.reserve("f", 0.001, 1000, { EXPANSION: 4 }),
    await client.bf.add("f", "a"),
    await client.bf.mAdd("f", ["a", "b"]),
    await client.bf.insert("g", ["c"], { CAPACITY: 50, ERROR: 1e-5, NONSCALING: true }),
    await client.bf.exists("f", "b"),
    await client.bf.mExists("f", ["a", "z"]),
    await client.bf.info("f"),
  ];
  console.log(JSON.stringify(results));
  await client.quit();
}

main();
