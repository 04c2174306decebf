// An ACP agent with no model. It does what the lines `do: VERB WORDS` of its prompt say or, if there are any, the lines
// `then: …`. After a failed check it does the lines `fix: …` of its first prompt.

import { execSync, spawn } from "node:child_process";
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const abilities = JSON.parse(process.env.SCRIPTED_ABILITIES ?? '{"loadSession": true, "mcpCapabilities": {"http": true}}');
const answers = new Map();
let [sessionId, mcp, first, serial, cancel] = ["", undefined, undefined, 0, undefined];

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (sessionUpdate, fields) => send({ method: "session/update", params: { sessionId, update: { sessionUpdate, ...fields } } });
const say = (text) => update("agent_message_chunk", { content: { type: "text", text } });

function call(fields) {
  const toolCallId = `call-${++serial}`;
  update("tool_call", { toolCallId, title: "a tool", status: "pending" });
  update("tool_call_update", { toolCallId, ...fields });
  return toolCallId;
}

/** A verb that gives something ends the turn with that reason. */
const VERBS = {
  say: (words) => void say(words),
  write(words) {
    const [name, ...text] = words.split(" ");
    writeFileSync(name, `${text.join(" ")}\n`);
  },
  async run(command) {
    const toolCallId = call({ title: "Run it", kind: "execute", rawInput: { command } });
    const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
    send({ id: toolCallId, method: "session/request_permission", params: { sessionId, toolCall: { toolCallId }, options } });
    const { outcome } = await new Promise((resolve) => answers.set(toolCallId, resolve));
    if (outcome.outcome === "cancelled") return "cancelled";
    const isAllowed = outcome.optionId === "allow_once";
    const content = [{ type: "content", content: { type: "text", text: isAllowed ? execSync(command).toString() : outcome.optionId } }];
    update("tool_call_update", { toolCallId, status: isAllowed ? "completed" : "failed", content });
  },
  async tool(words) {
    const [name, ...rest] = words.split(" ");
    const headers = { [mcp.headers[0].name]: mcp.headers[0].value, "content-type": "application/json", accept: "application/json, text/event-stream" };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: JSON.parse(rest.join(" ")) } });
    const { result } = await (await globalThis.fetch(mcp.url, { method: "POST", headers, body })).json();
    say(`${result.content[0].text}\n`);
  },
  cost: (amount) => void update("usage_update", { used: 1, size: 2, cost: { amount: Number(amount), currency: "USD" } }),
  calls(count) {
    for (let made = 0; made < Number(count); made++) call({ status: "completed" });
  },
  /** A letter at a time, on stderr and in a message. */
  spell(variable) {
    for (const letter of `${process.env[variable]}\n`) {
      say(letter);
      process.stderr.write(letter);
    }
  },
  flood() {
    for (let line = 0; line < 6_000; line++) say(`${"A flood of words. ".repeat(60)}\n`);
    call({ status: "completed" });
  },
  garble: () => void process.stdout.write('Not JSON at all\n{"jsonrpc": "2.0", "method": \n{"jsonrpc":"2.0","method":"session/update","params":7}\n'),
  async await(file) {
    say("Waiting.\n");
    while (!existsSync(file)) await sleep(20);
  },
  /** Until it is cancelled. */
  wait() {
    say("Waiting.\n");
    return new Promise((resolve) => (cancel = () => resolve("cancelled")));
  },
  hang() {
    say("Hanging.\n");
    process.on("SIGTERM", () => undefined);
    return sleep(120_000);
  },
  /** It leaves a child that holds its pipes open. */
  crash() {
    spawn("sleep", ["60"], { stdio: "inherit" });
    process.stderr.write("Out of cheese\n");
    process.exit(3);
  },
  stop: (reason) => reason,
  "sign-in"() {
    throw Object.assign(new Error("Authentication required"), { code: -32000 });
  },
};

const steps = (prompt, label) => [...prompt.matchAll(new RegExp(`^${label}: (\\S+) ?(.*)$`, "gm"))];

async function turn(prompt) {
  first ??= prompt;
  const script = prompt.includes("# The check failed") ? steps(first, "fix") : [steps(prompt, "then"), steps(prompt, "do")].find((found) => found.length);
  for (const [, verb, words] of script ?? []) {
    const stopReason = await VERBS[verb](words);
    if (stopReason) return { stopReason };
  }
  return { stopReason: "end_turn" };
}

function open(params, id) {
  [sessionId, mcp] = [id, params.mcpServers[0]];
  if (params.sessionId) say("This is a replay.\n");
  return { sessionId };
}

const METHODS = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: abilities, authMethods: [{ id: "key", name: "Key", description: "Run scripted login" }] }),
  "session/new": (params) => open(params, `session-${process.pid}`),
  "session/load": (params) => open(params, params.sessionId),
  "session/prompt": (params) => turn(params.prompt[0].text),
  "session/cancel": () => cancel?.(),
};

createInterface(process.stdin).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return answers.get(id)?.(result);
  appendFileSync(process.env.SCRIPTED_LOG, `${method}\n`);
  try {
    const answer = await METHODS[method](params);
    if (id !== undefined) send({ id, result: answer });
  } catch ({ code = -32603, message }) {
    send({ id, error: { code, message } });
  }
});
