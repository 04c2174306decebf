// What the stand-ins for GitHub and Linear share: a loopback server, a record of writes, and faults on demand.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { type IncomingHttpHeaders, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { json } from "node:stream/consumers";

export type Json = Record<string, unknown>;

export interface Asked {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Json;
}

export interface Reply {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

/** A file that `scripts/trackers` fetches. */
export function fetched(name: string): string {
  return path.join(execFileSync(path.join(import.meta.dirname, "../../scripts/trackers")).toString().trim(), name);
}

export abstract class StandIn {
  url = "";
  token = "a-first-token";
  readonly writes: Json[] = [];
  /** Whatever did not fit the service's own description. A test fails if there is any. */
  readonly violations: string[] = [];
  /** Answers a request in the service's place, if it gives anything. */
  fault: (asked: Asked) => Reply | undefined = () => undefined;
  /** Does the next write, and then drops the connection without an answer. */
  losesNextAnswer = false;

  private seconds = 0;
  private readonly server = createServer((request, response) => {
    void (async () => {
      const body = request.method === "GET" ? {} : ((await json(request)) as Json);
      const asked = { method: request.method ?? "", url: new URL(request.url ?? "", this.url), headers: request.headers, body };
      const before = this.writes.length;
      const reply = this.fault(asked) ?? this.answer(asked);
      if (this.losesNextAnswer && this.writes.length > before) {
        this.losesNextAnswer = false;
        response.destroy();
        return;
      }
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers }).end(JSON.stringify(reply.body));
    })();
  });

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${String((this.server.address() as AddressInfo).port)}`;
    return this;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  /** The service's clock, which moves on two minutes each time it is read. */
  protected now(): string {
    return new Date(Date.UTC(2026, 0, 1, 0, 0, (this.seconds += 120))).toISOString();
  }

  protected abstract answer(asked: Asked): Reply;
}
