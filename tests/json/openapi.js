// Usage: node openapi.js PROGRAM
// Checks each document that openapi_cases.cpp prints: it is valid OpenAPI 3.1, its schemas give the
// library's verdicts, and client.ts compiles with the TypeScript types that are generated from it.
"use strict";
const assert = require("node:assert");
const { execFileSync } = require("node:child_process");
const { writeFileSync } = require("node:fs");
const Ajv2020 = require("ajv/dist/2020");
const addFormats = require("ajv-formats");

async function checkDocument(document) {
  const { Validator } = await import("@seriousme/openapi-schema-validator");
  const validator = new Validator();
  const result = await validator.validate(structuredClone(document));
  assert(result.valid, JSON.stringify(result.errors, null, 2));
  assert.equal(validator.version, "3.1");
}

// The validator does not look inside a schema, so Ajv compiles each one in strict mode.
function compileSchemas(document) {
  const ajv = addFormats(new Ajv2020({ strict: true }));
  ajv.addVocabulary(["components", "discriminator"]);
  ajv.addSchema({ components: { schemas: document.components.schemas } }, "document");
  const names = Object.keys(document.components.schemas);
  return new Map(names.map((name) => [name, ajv.getSchema(`document#/components/schemas/${name}`)]));
}

function checkCases(title, schemas, cases) {
  const verdicts = new Map();
  for (const { schema, text, valid, exact, errors } of cases) {
    const accepts = schemas.get(schema);
    const verdict = accepts(JSON.parse(text));
    if (valid || exact) {
      assert.equal(verdict, valid, `${schema}: ${text}\nours: ${errors}\nAjv: ${JSON.stringify(accepts.errors)}`);
    }
    verdicts.set(schema, (verdicts.get(schema) ?? new Set()).add(verdict));
  }
  for (const [schema, seen] of verdicts) {
    assert.equal(seen.size, /(Input|Patch)$/.test(schema) ? 2 : 1, `${schema} always has one verdict`);
  }
  console.log(`${title}: checked ${cases.length} bodies against ${verdicts.size} schemas`);
}

async function writeTypes(title, document) {
  const { default: openapiTS, astToString } = await import("openapi-typescript");
  writeFileSync(`${title}.d.ts`, astToString(await openapiTS(document)));
}

async function main() {
  const output = execFileSync(process.argv[2], { encoding: "utf8", maxBuffer: 1 << 26 });
  for (const [title, { document, cases }] of Object.entries(JSON.parse(output))) {
    await checkDocument(document);
    checkCases(title, compileSchemas(document), cases);
    await writeTypes(title, document);
  }
  const flags = ["--strict", "--noEmit", "--target", "es2022", "--module", "preserve"];
  execFileSync(process.execPath, [require.resolve("typescript/bin/tsc"), ...flags, "client.ts"], { stdio: "inherit" });
}

main();
