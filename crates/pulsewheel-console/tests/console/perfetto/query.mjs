// Loads a trace into Perfetto's trace processor, and prints the one text that a query gives.
//
//     node query.mjs ENGINE TRACE SQL
//
// ENGINE is the folder of Perfetto's UI that holds engine_bundle.js, the worker that runs the processor.

import { on } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { runInThisContext } from "node:vm";
import protobuf from "protobufjs";

const [engine = "", trace = "", sqlQuery] = process.argv.slice(2);
const [APPEND, FINALIZE, QUERY] = [1, 2, 3];

/** The part of the processor's protocol that is used here. */
const Stream = protobuf
  .parse(`
    syntax = "proto2";
    message Stream { repeated Rpc msg = 1; }
    message Rpc {
      optional int32 request = 2;
      optional string fatal_error = 5;
      optional bytes append_trace_data = 101;
      optional Query query_args = 103;
      optional Answer append_result = 201;
      optional Answer query_result = 203;
    }
    message Query { optional string sql_query = 1; }
    message Answer { optional string error = 2; repeated Batch batch = 3; }
    message Batch { optional string string_cells = 5; }
  `)
  .root.lookupType("Stream");

// What the bundle expects of a browser's worker.
const worker = Object.assign(globalThis, {
  self: globalThis,
  WorkerGlobalScope: Object,
  location: { href: "" },
  onmessage: (/** @type {{data: unknown}} */ _) => {},
  XMLHttpRequest: class {
    /** @param {string} _ @param {string} name */
    open(_, name) {
      Object.assign(this, { response: readFileSync(join(engine, name)) });
    }
    send() {}
  },
});
runInThisContext(`(process => {${readFileSync(join(engine, "engine_bundle.js"))}\n})()`);
await setImmediate();

const { port1: ours, port2: its } = new MessageChannel();
worker.onmessage({ data: its });
const msg = [
  { request: APPEND, appendTraceData: readFileSync(trace) },
  { request: FINALIZE },
  { request: QUERY, queryArgs: { sqlQuery } },
];
ours.postMessage(Stream.encode({ msg }).finish());

for await (const [bytes] of on(ours, "message")) {
  const [{ fatalError, appendResult, queryResult }] = Stream.toObject(Stream.decode(bytes)).msg;
  const error = fatalError || appendResult?.error || queryResult?.error;
  if (error) throw new Error(error);
  if (!queryResult) continue;
  console.log(queryResult.batch[0].stringCells.split("\0")[0]);
  break;
}
ours.close();
