// Runs a program inside a network namespace that has loopback alone, with the given environment and the one setting
// that the runner makes for opencode.
// Each of the ports there leads, through a Unix socket, to one server of the test's.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { connect, createServer } from "node:net";
import { networkInterfaces } from "node:os";
import path from "node:path";
import process from "node:process";

const [settings, program, ...words] = process.argv.slice(2);
const { sockets, homes, env } = JSON.parse(settings);

execFileSync("ip", ["link", "set", "lo", "up"], { env: { PATH: `${env.PATH}:/usr/sbin:/sbin` } });
if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("This is no namespace of its own.");

for (const [port, socket] of Object.entries(sockets)) {
  const relay = createServer((near) => {
    const far = connect(socket).on("error", () => near.destroy());
    near.on("error", () => far.destroy()).pipe(far).pipe(near);
  });
  await once(relay.listen(Number(port), "127.0.0.1"), "listening");
}

const HOME = path.join(homes, path.basename(process.cwd()));
mkdirSync(HOME, { recursive: true });
const { OPENCODE_PERMISSION } = process.env;
const [status] = await once(spawn(program, words, { env: { ...env, HOME, OPENCODE_PERMISSION }, stdio: "inherit" }), "exit");
process.exit(status ?? 1);
