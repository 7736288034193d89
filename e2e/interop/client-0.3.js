// A client on version 0.3 of the SDK, in the terms of customer.js.
import { randomUUID } from "node:crypto";
import { ClientFactory, JsonRpcTransportFactory } from "a2a-sdk-0.3/client";
import { fromParts, toParts } from "./parts-0.3.js";

const request = (content, taskId) => ({
  message: { kind: "message", messageId: randomUUID(), role: "user", taskId, parts: toParts(content) },
});

function view(event) {
  const artifacts = event.kind === "artifact-update" ? [event.artifact] : (event.artifacts ?? []);
  return {
    id: event.kind === "task" ? event.id : event.taskId,
    state: event.status?.state,
    note: fromParts(event.status?.message?.parts ?? []).text,
    answer: artifacts.length ? fromParts(artifacts.flatMap(({ parts }) => parts)) : undefined,
  };
}

/** Connects by JSON-RPC, the one binding on which a flow speaks 0.3. */
export async function connect(url) {
  const client = await new ClientFactory({ transports: [new JsonRpcTransportFactory()] }).createFromUrl(url);
  return {
    send: async (content, taskId) => view(await client.sendMessage(request(content, taskId))),
    async *stream(content, taskId) {
      for await (const event of client.sendMessageStream(request(content, taskId))) {
        yield view(event);
      }
    },
    get: async (id) => view(await client.getTask({ id })),
    cancel: async (id) => view(await client.cancelTask({ id })),
  };
}
