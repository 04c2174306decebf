// An agent's end of the bridge, for tests that choose each frame.

import { on, once } from "node:events";
import { WebSocket } from "ws";

interface Frame {
  type: string;
  payload: Record<string, unknown>;
}

export class Bridge {
  /** The code with which the connection ends. */
  readonly closed: Promise<number>;
  private readonly messages: AsyncIterator<unknown[]>;

  private constructor(private readonly socket: WebSocket) {
    this.messages = on(socket, "message");
    this.closed = new Promise((resolve) => socket.once("close", resolve));
  }

  /** Connects, and waits to be welcomed. */
  static async connect(url: string, token: unknown): Promise<Bridge> {
    const bridge = new Bridge(new WebSocket(`${url.replace("http", "ws")}/bridge/ws`));
    await once(bridge.socket, "open");
    bridge.send(JSON.stringify({ type: "bridge_auth", payload: { token } }));
    const answers = [await bridge.next(), await bridge.next()];
    if (answers[1]?.type !== "bridge_welcome") throw new Error(`The bridge answered ${JSON.stringify(answers)}`);
    return bridge;
  }

  /** Sends a text, in WebSocket fragments of at most so many characters. */
  send(text: string, fragment = text.length): void {
    for (let start = 0; start < text.length; start += fragment) {
      this.socket.send(text.slice(start, start + fragment), { fin: start + fragment >= text.length });
    }
  }

  async next(): Promise<Frame> {
    const [data] = (await this.messages.next()).value as [Buffer];
    return JSON.parse(data.toString()) as Frame;
  }

  close(): void {
    this.socket.terminate();
  }
}
