// A ticket with long comments: what reading it again costs, and what others wait while it is rendered.

import { OPTIONS, test } from "../support/cluster.ts";
import { cookieOf, medianOf, printRow, timed } from "./timing.ts";

test.use({ serveOptions: [OPTIONS, { scope: "test" }] });

test("long comments", async ({ server }) => {
  const ada = server.createUser("Ada");
  const cookie = await cookieOf(server.url, ada);
  console.log("| Each of 50 comments | First read, ms | Read again, ms | Another request meanwhile, median ms |");
  for (const kilobytes of [5, 50]) {
    const { key } = (await server.rest(ada, "POST", "/tickets", { title: "Long" })) as { key: string };
    for (let place = 0; place < 50; place++) {
      const content = `- **Step** ${String(place).padStart(2)} of \`many\`, as [planned](/plan).\n`.repeat(kilobytes * 22);
      await server.rest(ada, "POST", `/tickets/${key}/comments`, { content });
    }
    const [url, asked] = [`${server.url}/fn/ticket`, { slug: "acme", ticket: key }];
    const first = await fetch(url, { method: "POST", headers: { ...cookie, "content-type": "application/json" }, body: JSON.stringify(asked) });
    const held = [...(await first.text()).matchAll(/"digest":"(\w+)"/g)].map((match) => match[1]);
    const [whole, again] = [await medianOf(9, () => timed(url, cookie, "POST", asked)), await medianOf(9, () => timed(url, cookie, "POST", { ...asked, held }))];
    const rendering = Promise.all([0, 1, 2, 3].map(() => medianOf(9, () => timed(url, cookie, "POST", asked))));
    const wait = await medianOf(51, () => timed(`${server.url}/api/v1/workspaces/acme/tickets/${key}`, { authorization: `Bearer ${ada.token}` }));
    await rendering;
    printRow(`${String(kilobytes)} KB`, whole, again, wait);
  }
});
