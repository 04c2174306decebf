// Limits on frames and files, tried with all their bytes.

import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Bridge } from "../support/bridge.ts";
import { type Json, type Reply, bearer, expect, problem, test } from "../support/caller.ts";

const MB = 1024 * 1024;
const BLOCK = randomBytes(MB);

function* blocks(bytes: number): Generator<Buffer> {
  for (let left = bytes; left > 0; left -= MB) yield BLOCK.subarray(0, Math.min(left, MB));
}

/** Sends so many bytes, or as many of them as go out before the answer comes. */
async function upload(method: string, url: string, bytes: number, headers: Record<string, string> = {}): Promise<Reply> {
  const sending = Readable.from(blocks(bytes)).pipe(request(url, { method, headers }));
  const [response] = (await once(sending, "response")) as [IncomingMessage];
  const body = JSON.parse((await text(response)) || "{}") as Json;
  sending.destroy();
  return { status: response.statusCode ?? 0, body };
}

function announced(bytes: number): Record<string, string> {
  return { "content-length": String(bytes) };
}

async function digest(chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

function heartbeat(bytes: number): string {
  return JSON.stringify({ type: "heartbeat", id: "padded" }).padEnd(bytes);
}

test("a frame of 4 MB is refused by its id, and the connection stays open", async ({ api, server }) => {
  const bridge = await Bridge.connect(server.url, (await api("POST", "/agents", { name: "scout" })).token);
  for (const fragmentBytes of [4 * MB, MB / 4]) {
    bridge.send(heartbeat(4 * MB), fragmentBytes);
    const payload = { code: "too_large", id: "padded", message: expect.stringContaining("the limit is 1 MB") };
    expect(await bridge.next()).toMatchObject({ type: "bridge_error", payload });
    bridge.send(heartbeat(MB), fragmentBytes);
    expect(await bridge.next()).toMatchObject({ type: "ack" });
  }
  bridge.close();
});

test("a frame over 4 MB closes the connection with the reason, and the agent's work goes on", async ({ api, server }) => {
  const { token } = await api("POST", "/agents", { name: "scout" });
  const bridge = await Bridge.connect(server.url, token);
  await api("POST", "/tickets", { title: "Task" });
  const { id: assignment_id } = await api("POST", "/assignments", { agent: "scout", ticket: "ACME-1", description: "Go" });
  expect(await bridge.next()).toMatchObject({ type: "assignment" });

  bridge.send(JSON.stringify({ type: "assignment_ack", payload: { assignment_id } }));
  bridge.send(heartbeat(4 * MB + 1), MB);
  const payload = { code: "bad_request", message: expect.stringContaining("at most 1 MB") };
  expect(await bridge.next()).toMatchObject({ type: "bridge_error", payload });
  expect(await bridge.closed).toBe(1002);

  const again = await Bridge.connect(server.url, token);
  again.send(JSON.stringify({ type: "assignment_complete", payload: { assignment_id, success: true }, id: 1 }));
  expect(await again.next()).toMatchObject({ type: "ack" });
  expect(await api("GET", `/assignments/${String(assignment_id)}`)).toMatchObject({ status: "completed" });
  again.close();
});

test("an artifact of 100 MB comes back whole, after larger uploads to its address were refused", async ({ api, server, owner }) => {
  const size = 100 * MB;
  const made = await api("POST", "/artifacts", { filename: "film.mov", content_type: "video/quicktime", size_bytes: size });
  const [url, route] = [String(made.upload_url), `/artifacts/${String(made.id)}`];
  for (const bytes of [size + 1, size * 1_000]) {
    for (const headers of [announced(bytes), {}]) {
      expect(await upload("PUT", url, bytes, headers)).toMatchObject(problem(413, "too_large", `${String(size)} bytes`));
    }
  }

  expect((await upload("PUT", url, size, announced(size))).status).toBeLessThan(300);
  await api("POST", `${route}/complete`);
  const { body } = await fetch(`${server.url}/api/v1/workspaces/acme${route}/content`, { headers: bearer(owner.token) });
  expect(await digest(body ?? [])).toBe(await digest(blocks(size)));
});

test("an import of 200 MB is read, and a larger one is refused whether or not its length is announced", async ({ api, server, owner }) => {
  const form = new URLSearchParams({ email: owner.email, password: owner.password });
  const signedIn = await fetch(`${server.url}/fn/sign_in`, { method: "POST", body: form, redirect: "manual" });
  const cookie = signedIn.headers.getSetCookie()[0]?.split(";")[0] ?? "";
  const [url, size, head] = [`${server.url}/w/acme/import`, 200 * MB, await api("GET", "/audit/head")];

  for (const bytes of [size + 1, size * 1_000]) {
    for (const headers of [announced(bytes), {}]) {
      expect(await upload("POST", url, bytes, { cookie, ...headers })).toMatchObject(problem(413, "too_large", "200 MB"));
    }
  }
  // Random bytes pass for their size, and fail for their content.
  expect(await upload("POST", url, size, { cookie, ...announced(size) })).toMatchObject(problem(422, "invalid", "not text"));
  expect(await api("GET", "/audit/head")).toEqual(head);
});
