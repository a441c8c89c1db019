import http from "node:http";
import { onTestFinished } from "vitest";

/** Serves `answer(request, body, response)` on loopback for the length of one test, and gives the address. */
export async function serveJson(answer) {
  const server = http.createServer(async (incoming, response) => {
    const text = Buffer.concat(await incoming.toArray().catch(() => [])).toString();
    if (incoming.method !== "POST" || !text) response.writeHead(404).end("{}");
    else await answer(incoming, JSON.parse(text), response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export function sendJson(response, status, value) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
}

/** Every string in a value, one to a line. */
export function stringsIn(value) {
  if (typeof value === "string") return value;
  return typeof value === "object" && value ? Object.values(value).map(stringsIn).filter(Boolean).join("\n") : "";
}

/** A script that gives these replies in turn, and then plain text. */
export function inTurn(...replies) {
  return () => replies.shift() ?? { text: "Understood." };
}
