// Prints the nanoseconds that Ajv takes for one valid form.
const Ajv = require("ajv");
const { valid, spoiled } = require(process.argv[2]);

const check = new Ajv({ $data: true, allErrors: true }).compile(require("./signup.schema.json"));
if (spoiled.some((form) => check(form))) throw new Error("Ajv accepts a spoiled form");

function time(passes) {
  const start = process.hrtime.bigint();
  for (let pass = 0; pass < passes; ++pass) {
    for (const form of valid) if (!check(form)) throw new Error("Ajv refuses a valid form");
  }
  return Number(process.hrtime.bigint() - start) / passes / valid.length;
}

time(200);
console.log(time(200));
