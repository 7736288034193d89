// Converts between {text, data, file} and the parts of A2A 0.3.

export function toParts({ text, data, file }) {
  return [
    text && { kind: "text", text },
    data && { kind: "data", data },
    file && { kind: "file", file: { name: file.name, mimeType: file.mediaType, bytes: file.bytes.toString("base64") } },
  ].filter(Boolean);
}

export function fromParts(parts) {
  const file = parts.find((part) => part.kind === "file")?.file;
  return {
    text: parts.map((part) => part.text ?? "").join(""),
    data: parts.find((part) => part.kind === "data")?.data,
    file: file && { name: file.name, mediaType: file.mimeType, bytes: Buffer.from(file.bytes, "base64") },
  };
}
