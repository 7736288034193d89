// The print shop: what every agent here does, in no SDK's terms.
//
// A message is {text, data, file}, and a file is {name, mediaType, bytes}.

/** Returns a function that takes a task one message further, and reports through `task`. */
export function printer() {
  const jobs = new Map();
  return (taskId, message, task) => {
    if (message.text === "jam") {
      return task.status("failed", "The paper is jammed.");
    }
    const job = jobs.get(taskId);
    if (!job) {
      jobs.set(taskId, message);
      task.status("working", "Warming up.");
      return task.status("input-required", "Which colour?");
    }
    task.status("working", "Printing.");
    task.chunk({ text: `${job.text} in ` }, { first: true });
    task.chunk({ text: message.text }, { last: true });
    task.artifact("receipt", { data: { copies: job.data?.copies ?? 1, colour: message.text } });
    if (job.file) {
      const bytes = Buffer.from(job.file.bytes).reverse();
      task.artifact("print", { file: { ...job.file, name: `mirrored-${job.file.name}`, bytes } });
    }
    return task.status("completed");
  };
}

/** The part of a card that is the same in both versions of the protocol. */
export function describe(name, streaming) {
  return {
    name,
    description: "Prints a mirror image of a file, after asking for the colour.",
    version: "1.0.0",
    capabilities: { streaming },
    defaultInputModes: ["text/plain", "application/json", "application/octet-stream"],
    defaultOutputModes: ["text/plain", "application/json", "application/octet-stream"],
    skills: [{ id: name, name: "Print", description: "Prints a file.", tags: ["print"] }],
  };
}
