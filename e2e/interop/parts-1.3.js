// Converts between {text, data, file} and the parts of A2A 1.0, as the SDK holds them.
import { Part } from "a2a-sdk-1.3";

/** Gives the parts in their JSON form, for the SDK's fromJSON functions. */
export function toParts({ text, data, file }) {
  return [
    text && { text },
    data && { data },
    file && { raw: file.bytes.toString("base64"), filename: file.name, mediaType: file.mediaType },
  ].filter(Boolean);
}

export function fromParts(parts) {
  const all = parts.map((part) => Part.toJSON(part));
  const file = all.find((part) => part.filename);
  return {
    text: all.map((part) => part.text ?? "").join(""),
    data: all.find((part) => part.data)?.data,
    file: file && { name: file.filename, mediaType: file.mediaType, bytes: Buffer.from(file.raw, "base64") },
  };
}
