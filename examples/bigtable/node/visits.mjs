// Counts the visits of a page with Google's Bigtable client.
//
//   npm install
//   BIGTABLE_EMULATOR_HOST=127.0.0.1:8086 METADATA_SERVER_DETECTION=none node visits.mjs
import { Bigtable } from "@google-cloud/bigtable";

if (!process.env.BIGTABLE_EMULATOR_HOST) {
  throw new Error("set BIGTABLE_EMULATOR_HOST to the address of the server's --bigtable");
}
const bigtable = new Bigtable({ projectId: "example", metricsEnabled: false });
const pages = bigtable.instance("node").table("pages");
await pages.create({ families: [{ name: "page", rule: { versions: 1 } }] });
for (const page of ["/home", "/about", "/home"]) {
  await pages.row(page).increment("page:visits", 1);
}
const [rows] = await pages.getRows({ prefix: "/" });
for (const row of rows) {
  console.log(row.id, row.data.page.visits[0].value);
}
await pages.delete();
await bigtable.close();
