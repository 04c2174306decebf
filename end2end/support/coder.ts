// What a runner reports of a coding agent's run, sent by hand.

import { randomUUID } from "node:crypto";
import { Bridge } from "./bridge.ts";

export const COMMIT = "a".repeat(40);

/** Sends frames for one run, and fails unless each is taken. */
export async function report(url: string, token: string, assignment_id: string, frames: Record<string, object>): Promise<void> {
  const bridge = await Bridge.connect(url, token);
  for (const [type, payload] of Object.entries(frames)) {
    bridge.send(JSON.stringify({ type, id: randomUUID(), payload: { assignment_id, ...payload } }));
    for (let frame = await bridge.next(); frame.type !== "ack"; frame = await bridge.next()) {
      if (frame.type === "bridge_error") throw new Error(`${type}: ${JSON.stringify(frame.payload)}`);
    }
  }
  bridge.close();
}

export function asking(command: string, permission_id = randomUUID()): Record<string, object> {
  return { permission_request: { permission_id, tool: "execute", command } };
}

/** A transcript, a check and a change, with this text wherever there can be any. */
export function coding(text: string, branch: object = {}): Record<string, object> {
  const passages = ["prompt", "message", "plan", "output", "notice"].map((kind) => ({ kind, text }));
  return {
    transcript: { after: 0, passages: [...passages, { kind: "tool_call", text, call: { id: "1", title: text, status: "failed" } }] },
    check: { check: { command: text, passed: false, tries: 3, output: text } },
    diff: { after: 0, files: [{ path: text, binary: false, additions: 1, deletions: 1, patch: `@@ -1,2 +1,2 @@ ${text}\n kept\n-${text}\n+${text}\n` }] },
    branch: { branch: { name: text, base: "main", commit: COMMIT, files: 1, additions: 1, deletions: 1, ...branch } },
  };
}
