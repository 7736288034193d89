// An agent on version 1.3 of the SDK, which speaks A2A 1.0.
import { randomUUID } from "node:crypto";
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "a2a-sdk-1.3";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "a2a-sdk-1.3/server";
import { fromParts, toParts } from "./parts-1.3.js";

function reporter(bus, ids) {
  const publish = (artifactId, content, flags) => {
    const artifact = { artifactId, parts: toParts(content) };
    bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ ...ids, artifact, ...flags })));
  };
  return {
    artifact: publish,
    chunk: (content, { first, last }) => publish("caption", content, { append: !first, lastChunk: last }),
    status(state, text) {
      const status = {
        state: `TASK_STATE_${state.toUpperCase().replace("-", "_")}`,
        message: text && { ...ids, messageId: randomUUID(), role: "ROLE_AGENT", parts: toParts({ text }) },
        timestamp: new Date().toISOString(),
      };
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status })));
    },
  };
}

export function requestHandler(description, protocolBinding, url, work) {
  const card = AgentCard.fromJSON({
    ...description,
    supportedInterfaces: [{ url, protocolBinding, protocolVersion: "1.0" }],
  });
  const contexts = new Map();
  return new DefaultRequestHandler(card, new InMemoryTaskStore(), {
    async execute({ taskId, contextId, task, userMessage }, bus) {
      contexts.set(taskId, contextId);
      bus.publish(AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_SUBMITTED" } })));
      work(taskId, fromParts(userMessage.parts), reporter(bus, { taskId, contextId }));
    },
    async cancelTask(taskId, bus) {
      reporter(bus, { taskId, contextId: contexts.get(taskId) }).status("canceled");
    },
  });
}
