// The real opencode, confined, and the scripted model that it talks to.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { type Server, connect, createServer } from "node:net";
import path from "node:path";
import { json } from "node:stream/consumers";

/** It exists only inside the namespace. */
const MODEL_PORT = "8999";

export interface Chat {
  tools?: unknown[];
  messages: { role: string; content: unknown }[];
}

/** A tool's name with its arguments, or the turn's last words. */
export type Move = [string, object] | string;

/** An OpenAI-style endpoint. Each answer costs 4.5 cents. */
function model(script: (chat: Chat) => Promise<Move> | Move): Server {
  let calls = 0;
  return createHttpServer((request, response) => {
    void (async () => {
      const chat = (await json(request)) as Chat;
      // A request without tools asks for the session's title.
      const move = chat.tools ? await script(chat) : "A title";
      const call = { index: 0, id: `call${String(calls++)}`, type: "function", function: { name: move[0], arguments: JSON.stringify(move[1]) } };
      const [delta, finish_reason] = typeof move === "string" ? [{ content: move }, "stop"] : [{ tool_calls: [call] }, "tool_calls"];
      const usage = { prompt_tokens: 10_000, completion_tokens: 1_000, total_tokens: 11_000 };
      const chunks = [{ choices: [{ index: 0, delta: { role: "assistant", ...delta } }] }, { choices: [{ index: 0, delta: {}, finish_reason }], usage }];
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const chunk of chunks) response.write(`data: ${JSON.stringify({ id: "x", model: "m", ...chunk })}\n\n`);
      response.end("data: [DONE]\n\n");
    })();
  });
}

/** Gives the words that start it. It reaches Baton and the model, and nothing else. */
export async function opencode(folder: string, baton: string, script: Parameters<typeof model>[0]): Promise<string[]> {
  const { port } = new URL(baton);
  const relay = createServer((near) => {
    const far = connect(Number(port), "127.0.0.1").on("error", () => near.destroy());
    near.on("error", () => far.destroy()).pipe(far).pipe(near);
  });
  const sockets = { [port]: path.join(folder, "baton.sock"), [MODEL_PORT]: path.join(folder, "model.sock") };
  await once(relay.listen(sockets[port]).unref(), "listening");
  await once(model(script).listen(sockets[MODEL_PORT]).unref(), "listening");

  const scripted = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `http://127.0.0.1:${MODEL_PORT}/v1`, apiKey: "unused" },
    models: { m: { tool_call: true, cost: { input: 3, output: 15 }, limit: { context: 200_000, output: 8_000 } } },
  };
  const config = { model: "scripted/m", autoupdate: false, share: "disabled", enabled_providers: ["scripted"], provider: { scripted } };
  const quiet = ["MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"].map((name) => [`OPENCODE_DISABLE_${name}`, "1"] as const);
  const env = { PATH: "/usr/bin:/bin", OPENCODE_CONFIG_CONTENT: JSON.stringify(config), ...Object.fromEntries(quiet) };

  const binary = execFileSync(path.join(import.meta.dirname, "../../scripts/opencode")).toString().trim();
  const settings = JSON.stringify({ sockets, homes: path.join(folder, "homes"), env });
  const asRoot = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  return ["unshare", ...asRoot, "--net", process.execPath, path.join(import.meta.dirname, "confined.js"), settings, binary, "acp"];
}
