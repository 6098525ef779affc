// Usage: node agree.js PROGRAM
// Fails unless Ajv, in strict mode, gives the verdict that schema_cases.cpp prints for each document.
"use strict";
const assert = require("node:assert");
const { execFileSync } = require("node:child_process");
const Ajv2020 = require("ajv/dist/2020");
const addFormats = require("ajv-formats");

const output = execFileSync(process.argv[2], { encoding: "utf8", maxBuffer: 1 << 26 });
for (const line of output.trim().split("\n")) {
  const { schema, cases } = JSON.parse(line);
  const accepts = addFormats(new Ajv2020({ strict: true })).compile(schema);
  for (const { text, valid, errors } of cases) {
    const verdict = accepts(JSON.parse(text));
    assert.equal(verdict, valid, `${text}\nours: ${errors}\nAjv: ${JSON.stringify(accepts.errors)}`);
  }
  const accepted = cases.filter(({ valid }) => valid).length;
  console.log(`${schema.title}: agreed on ${cases.length} documents, ${accepted} of them valid`);
  assert(accepted > cases.length / 4 && accepted < (cases.length * 3) / 4, "one verdict is rare");
}
