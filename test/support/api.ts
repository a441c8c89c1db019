// A scripted Messages API on loopback, for the real client. It proves plumbing, never a model's judgement.
import http from "node:http";

function textOf(content) {
  if (typeof content === "string") return content;
  return (content ?? []).map((block) => block.text ?? textOf(block.content)).join("\n");
}

/** Which of cwm's calls a request is, by its schema; `chat` is the user's own session. */
function kindOf(schema) {
  const fields = schema?.properties;
  if (!fields) return "chat";
  return fields.edits ? "compile" : fields.notes ? "flush" : fields.answer ? "query" : "other";
}

/** Makes a note of each message that holds `FACT:`. */
export function noteFacts({ text }) {
  const facts = [...text.matchAll(/FACT: ([^\n]+)/g)].map((match) => match[1]);
  return {
    output: {
      title: "Facts",
      notes: facts.map((fact) => ({ kind: "fact", status: "confirmed", text: fact, quote: fact })),
    },
  };
}

export function notesIn(text) {
  return [...text.matchAll(/<cwm-note n="(\d+)"[^>]*>\n([\s\S]*?)\n<\/cwm-note>/g)].map(([, n, note]) => ({
    n: Number(n),
    text: note,
  }));
}

/** Adds each note to one article. */
export function fileNotes({ text }, path = "concepts/facts.md") {
  const create = text.includes(`\n${path}`) ? [] : [{ op: "create", path, title: "Facts", summary: "What is known." }];
  const adds = notesIn(text).map((note) => ({
    op: "add",
    path,
    heading: "Known",
    text: note.text.replace(/\s+/g, " "),
    notes: [note.n],
  }));
  return { output: { edits: [...create, ...adds] } };
}

/**
 * `script[kind]` takes a request (`{ kind, text, system, body, headers }`) and gives one of `{ output }` (the
 * structured result), `{ text }`, `{ tool, input }`, `{ status }` or `{ hang: true }`.
 */
export async function startApi() {
  const requests = [];
  const script = { chat: () => ({ text: "Understood." }), flush: noteFacts, compile: fileNotes };
  /** A reply that the stand-in cannot imitate. It waits for the real client's request. */
  let handedOver;
  const server = http.createServer(async (incoming, response) => {
    const chunks = await incoming.toArray().catch(() => []);
    if (chunks.length === 0 || !/^\/v1\/messages(\?|$)/.test(incoming.url)) return response.writeHead(404).end("{}");
    const body = JSON.parse(Buffer.concat(chunks).toString());
    const text = body.messages.map(({ content }) => textOf(content)).join("\n");
    const schema = body.tools?.find(({ name }) => name === "StructuredOutput")?.input_schema;
    const request = { kind: kindOf(schema), text, system: textOf(body.system), body, headers: incoming.headers };
    const reply = (schema && takeHandedOver()) || (await answer(request));
    if (!reply.hang) respond(response, reply, body.model, requests.length);
  });
  function answer(request) {
    requests.push(request);
    return script[request.kind](request);
  }
  function takeHandedOver() {
    const reply = handedOver;
    handedOver = undefined;
    return reply;
  }
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    script,
    requests,
    of: (kind) => requests.filter((request) => request.kind === kind),
    async answerStandIn({ schema, system, text }) {
      const reply = await answer({ kind: kindOf(schema), text, system });
      handedOver = reply.output ? undefined : reply;
      return reply.output;
    },
    close: () => server.close().closeAllConnections(),
  };
}

function respond(response, reply, model, serial) {
  if (reply.status) {
    const type =
      { 401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error" }[reply.status] ??
      "invalid_request_error";
    response.writeHead(reply.status, { "content-type": "application/json", "x-should-retry": "false" });
    return response.end(JSON.stringify({ type: "error", error: { type, message: reply.message ?? type } }));
  }
  const tool = reply.output ? "StructuredOutput" : reply.tool;
  const usage = { input_tokens: 100, output_tokens: 20 };
  const events = [
    {
      type: "message_start",
      message: { id: `msg_${serial}`, type: "message", role: "assistant", model, content: [], usage },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: tool
        ? { type: "tool_use", id: `toolu_${serial}`, name: tool, input: {} }
        : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: tool
        ? { type: "input_json_delta", partial_json: JSON.stringify(reply.output ?? reply.input) }
        : { type: "text_delta", text: reply.text },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: reply.stop ?? (tool ? "tool_use" : "end_turn") }, usage },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}
