// A relay in front of PostgreSQL, which counts round trips and can lengthen them.

import { once } from "node:events";
import { type AddressInfo, type Socket, connect, createServer } from "node:net";
import { setTimeout as pause } from "node:timers/promises";

/** Looking up a request's token, and handing that connection back. */
export const TOKEN_TRIPS = 2;

export class Wire {
  /** Milliseconds that each answer is held back. */
  latency = 0;
  url = "";
  /** For each connection, how often its client has spoken after an answer, or for the first time. */
  private readonly trips = new Map<Socket, number>();
  private readonly sockets = new Set<Socket>();
  private readonly relay = createServer({ noDelay: true });

  async open(target: string): Promise<this> {
    const url = new URL(target);
    const port = Number(url.port);
    this.relay.on("connection", (client) => {
      this.join(client, connect({ port, host: "127.0.0.1", noDelay: true }));
    });
    await once(this.relay.listen(0, "127.0.0.1"), "listening");
    url.port = String((this.relay.address() as AddressInfo).port);
    this.url = url.href;
    return this;
  }

  /** The fewest that `work` takes in some tries. The first prepare their statements, and timers add trips to others. */
  async tripsOf(work: () => Promise<unknown>, tries = 30): Promise<number> {
    let fewest = Infinity;
    for (let done = 0; done < tries; done++) {
      fewest = Math.min(fewest, (await this.tripsByConnection(work)).reduce((sum, trips) => sum + trips, 0));
    }
    return fewest;
  }

  /** For a write that is long and happens once: those of its transaction's connection, without the timers' on the others. */
  async tripsOfTransaction(work: () => Promise<unknown>): Promise<number> {
    return Math.max(...(await this.tripsByConnection(work)));
  }

  private async tripsByConnection(work: () => Promise<unknown>): Promise<number[]> {
    this.trips.clear();
    await work();
    // The pool's last word comes after the answer.
    await pause(10);
    return [...this.trips.values()];
  }

  close(): void {
    this.relay.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private join(client: Socket, server: Socket): void {
    let answered = true;
    client.on("data", (bytes) => {
      this.trips.set(client, (this.trips.get(client) ?? 0) + Number(answered));
      answered = false;
      server.write(bytes);
    });
    server.on("data", (bytes) => {
      answered = true;
      if (this.latency) setTimeout(() => client.write(bytes), this.latency);
      else client.write(bytes);
    });
    for (const [socket, other] of [[client, server], [server, client]] as const) {
      this.sockets.add(socket);
      socket.on("error", () => other.destroy()).on("close", () => other.destroy());
    }
  }
}
