// An agent on version 0.3 of the SDK, which speaks A2A 0.3.
import { randomUUID } from "node:crypto";
import { DefaultRequestHandler, InMemoryTaskStore } from "a2a-sdk-0.3/server";
import { fromParts, toParts } from "./parts-0.3.js";

function reporter(bus, ids) {
  const publish = (artifactId, content, flags) =>
    bus.publish({ kind: "artifact-update", ...ids, artifact: { artifactId, parts: toParts(content) }, ...flags });
  return {
    artifact: publish,
    chunk: (content, { first, last }) => publish("caption", content, { append: !first, lastChunk: last }),
    status(state, text) {
      const message = text && { kind: "message", ...ids, messageId: randomUUID(), role: "agent", parts: toParts({ text }) };
      const status = { state, message, timestamp: new Date().toISOString() };
      bus.publish({ kind: "status-update", ...ids, status, final: state !== "working" });
    },
  };
}

export function requestHandler(description, preferredTransport, url, work) {
  const card = { ...description, protocolVersion: "0.3.0", url, preferredTransport };
  const contexts = new Map();
  return new DefaultRequestHandler(card, new InMemoryTaskStore(), {
    async execute({ taskId, contextId, task, userMessage }, bus) {
      contexts.set(taskId, contextId);
      if (!task) {
        bus.publish({ kind: "task", id: taskId, contextId, status: { state: "submitted" }, history: [userMessage] });
      }
      work(taskId, fromParts(userMessage.parts), reporter(bus, { taskId, contextId }));
      bus.finished();
    },
    async cancelTask(taskId, bus) {
      reporter(bus, { taskId, contextId: contexts.get(taskId) }).status("canceled");
    },
  });
}
