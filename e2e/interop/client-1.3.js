// A client on version 1.3 of the SDK, in the terms of customer.js.
import { randomUUID } from "node:crypto";
import { CancelTaskRequest, GetTaskRequest, SendMessageRequest, taskStateToJSON } from "a2a-sdk-1.3";
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "a2a-sdk-1.3/client";
import { GrpcTransportFactory } from "a2a-sdk-1.3/client/grpc";
import { fromParts, toParts } from "./parts-1.3.js";

const transports = { JSONRPC: JsonRpcTransportFactory, "HTTP+JSON": RestTransportFactory, GRPC: GrpcTransportFactory };

const request = (content, taskId) =>
  SendMessageRequest.fromJSON({ message: { messageId: randomUUID(), role: "ROLE_USER", taskId, parts: toParts(content) } });

const view = ({ id, taskId, status, artifact, artifacts = artifact ? [artifact] : [] }) => ({
  id: id ?? taskId,
  state: status && taskStateToJSON(status.state).replace("TASK_STATE_", "").toLowerCase().replace("_", "-"),
  note: fromParts(status?.message?.parts ?? []).text,
  answer: artifacts.length ? fromParts(artifacts.flatMap(({ parts }) => parts)) : undefined,
});

export async function connect(url, binding) {
  const client = await new ClientFactory({ transports: [new transports[binding]()] }).createFromUrl(url);
  return {
    send: async (content, taskId) => view(await client.sendMessage(request(content, taskId))),
    async *stream(content, taskId) {
      for await (const { payload } of client.sendMessageStream(request(content, taskId))) {
        yield view(payload.value);
      }
    },
    get: async (id) => view(await client.getTask(GetTaskRequest.fromJSON({ id }))),
    cancel: async (id) => view(await client.cancelTask(CancelTaskRequest.fromJSON({ id }))),
  };
}
