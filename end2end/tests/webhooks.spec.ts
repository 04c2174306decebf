import { once } from "node:events";
import { type Server, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { test as base, button, expect, open, region } from "../support/visitor.ts";

interface Receiver {
  url: string;
  requests: { headers: Record<string, string>; body: string }[];
}

/** Starts receivers on loopback. Each gives these statuses in turn and then the last for ever; with none, it hangs. */
const test = base.extend<{ receiver: (...statuses: number[]) => Promise<Receiver> }>({
  receiver: async ({}, use) => {
    const servers: Server[] = [];
    await use(async (...statuses) => {
      const requests: Receiver["requests"] = [];
      const server = createServer((request, response) => {
        void text(request).then((body) => {
          const status = statuses[requests.length] ?? statuses.at(-1);
          requests.push({ headers: request.headers as Record<string, string>, body });
          if (status) response.writeHead(status, { location: "/elsewhere" }).end();
        });
      });
      servers.push(server);
      await once(server.listen(0, "127.0.0.1"), "listening");
      return { url: `http://127.0.0.1:${String((server.address() as AddressInfo).port)}/hook`, requests };
    });
    for (const server of servers) server.close().closeAllConnections();
  },
});

test("an address on this machine is refused unless the operator allows it", async ({ api, receiver }) => {
  const { url, requests } = await receiver(200);
  for (const address of [url, url.replace("127.0.0.1", "localhost")]) {
    const hook = `/webhooks/${(await api("POST", "/webhooks", { url: address, kinds: [] })).id as string}`;
    await api("POST", `${hook}/ping`);
    await expect.poll(async () => JSON.stringify(await api("GET", `${hook}/deliveries`))).toContain("--allow-private-urls");
  }
  expect(requests).toEqual([]);
});

test.describe("with private addresses allowed", () => {
  test.use({ serveOptions: ["--allow-private-urls"] });

  test("deliveries verify with the official library, and are retried, listed and sent again", async ({ page, api, receiver }) => {
    const { url, requests } = await receiver(500, 200);
    await open(page, "automation/webhooks");
    await button(page, "Add webhook").click();
    await page.getByLabel("Address").fill(url);
    await page.getByRole("checkbox", { name: "Ticket created" }).check();
    await button(page, "Save webhook").click();
    const verifier = new Webhook(await page.getByLabel("Signing secret").inputValue());
    await page.getByRole("link", { name: "Deliveries" }).click();

    await api("POST", "/tickets", { title: "Crème 語" });
    await expect(region(page, "Deliveries")).toContainText(/Pending.*answered 500/);
    await expect(region(page, "Deliveries")).toContainText(/Delivered.*answered 500.*answered 200/);
    await button(page, "Resend").click();
    await expect.poll(() => requests).toHaveLength(3);
    for (const { body, headers } of requests) {
      expect(verifier.verify(body, headers)).toMatchObject({ type: "TicketCreated", data: { subject: "Crème 語" } });
      expect(headers["webhook-id"]).toBe(requests[0]?.headers["webhook-id"]);
      expect(() => verifier.verify(`${body} `, headers)).toThrow();
    }
  });

  test("a receiver that hangs, fails, redirects or is gone delays no other", async ({ api, receiver }) => {
    const [hanging, gone, healthy] = [await receiver(), await receiver(410), await receiver(200)];
    const redirecting = await receiver(307);
    for (const { url } of [hanging, await receiver(503), redirecting, gone, healthy]) {
      await api("POST", "/webhooks", { url, kinds: ["TicketCreated"] });
    }
    const titles = Array.from({ length: 20 }, (_, n) => `Ticket ${String(n)}`);
    for (const title of titles) await api("POST", "/tickets", { title });

    const subjects = ({ requests }: Receiver) => requests.map(({ body }) => (JSON.parse(body) as { data: { subject: string } }).data.subject);
    await expect.poll(() => subjects(healthy)).toEqual(titles);
    await expect.poll(() => subjects(redirecting).slice(0, 2)).toEqual(titles.slice(0, 2));
    expect([subjects(hanging), subjects(gone)]).toEqual([["Ticket 0"], ["Ticket 0"]]);
    expect(await api("GET", "/inbox")).toMatchObject({ items: [{ kind: "webhook_gone" }] });
  });
});
