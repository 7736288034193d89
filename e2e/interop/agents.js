// Usage: node agents.js SDK PORT
//
// Serves a print shop for each binding, with and without streaming, on loopback.
// Each is at /NAME/ and has the one skill NAME, such as "grpc-streaming".
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import express from "express";
import { describe, printer } from "./printer.js";

const [version, port] = process.argv.slice(2);
const { requestHandler } = await import(`./agent-${version}.js`);
const web = await import(`a2a-sdk-${version}/server/express`);
const rpc = await import(`a2a-sdk-${version}/server/grpc`);

const app = express();

async function serve(name, binding, streaming) {
  const handlerAt = (url) => requestHandler(describe(name, streaming), binding, url, printer());
  let handler;
  if (binding === "GRPC") {
    const server = new grpc.Server();
    const bound = await promisify(server.bindAsync).call(server, "127.0.0.1:0", grpc.ServerCredentials.createInsecure());
    handler = handlerAt(`127.0.0.1:${bound}`);
    server.addService(
      rpc.A2AService,
      rpc.grpcService({ requestHandler: handler, userBuilder: rpc.UserBuilder.noAuthentication }),
    );
  } else {
    handler = handlerAt(`http://127.0.0.1:${port}/${name}/a2a`);
    const route = binding === "JSONRPC" ? web.jsonRpcHandler : web.restHandler;
    app.use(`/${name}/a2a`, route({ requestHandler: handler, userBuilder: web.UserBuilder.noAuthentication }));
  }
  app.use(`/${name}/.well-known/agent-card.json`, web.agentCardHandler({ agentCardProvider: handler }));
}

for (const [prefix, binding] of Object.entries({ jsonrpc: "JSONRPC", rest: "HTTP+JSON", grpc: "GRPC" })) {
  await serve(`${prefix}-streaming`, binding, true);
  await serve(`${prefix}-polled`, binding, false);
}
app.get("/readyz", (_, response) => response.end());
app.listen(Number(port), "127.0.0.1");
