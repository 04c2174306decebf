// Requests that cost their sender little, and the arithmetic on their times.

import { Agent, request } from "node:http";

const agent = new Agent({ keepAlive: true });

/** Milliseconds to the last byte. */
export function timed(url: string, headers: Record<string, string>, method = "GET", body?: object): Promise<number> {
  const start = performance.now();
  return new Promise((resolve, reject) => {
    const sent = request(url, { agent, method, headers: { ...headers, "content-type": "application/json" } }, (response) => {
      if ((response.statusCode ?? 0) >= 300) reject(new Error(`${url} answered ${String(response.statusCode)}`));
      response.resume().on("end", () => {
        resolve(performance.now() - start);
      });
    });
    sent.on("error", reject).end(body && JSON.stringify(body));
  });
}

export async function medianOf(tries: number, time: () => Promise<number>): Promise<number> {
  const times = [];
  while (times.length < tries) times.push(await time());
  return times.sort((a, b) => a - b)[tries >> 1] ?? 0;
}

/** Calls `work` this many times, 16 at a time. */
export async function repeat(count: number, work: (place: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const worker = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: 16 }, worker));
}

export async function cookieOf(url: string, { email, password }: { email: string; password: string }): Promise<Record<string, string>> {
  const response = await fetch(`${url}/fn/sign_in`, { method: "POST", body: new URLSearchParams({ email, password }) });
  return { cookie: response.headers.get("set-cookie")?.split(";")[0] ?? "" };
}

export function printRow(...cells: (string | number)[]): void {
  console.log(`| ${cells.map((cell) => (typeof cell === "number" ? cell.toFixed(1) : cell)).join(" | ")} |`);
}
