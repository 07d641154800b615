// Herdr's own JSON Schema of its socket. It is no part of this project, so the check runs only where it is at hand.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";

const FILE =
  process.env.RADAR_TEST_HERDR_SCHEMA ?? join(import.meta.dirname, "../../../shared/data/herdr-api.schema.json");

export const hasSchema = existsSync(FILE);
export const NO_SCHEMA = "Herdr's messages are not checked: set RADAR_TEST_HERDR_SCHEMA to its herdr-api.schema.json";

let ajv = null;

/** Herdr ignores a field that it does not know, so a misspelt option would pass. Here it does not. */
function closed(schema) {
  for (const { $defs } of Object.values(schema.schemas))
    for (const shape of Object.values($defs).flatMap((definition) => definition.oneOf ?? definition))
      if (shape.properties) shape.additionalProperties = false;
  return schema;
}

/** Null if the message is what its part of the schema says. */
export function faultOf({ schema, message }) {
  ajv ??= new Ajv({ strict: false, validateFormats: false, inlineRefs: false, code: { optimize: false } }).addSchema(
    closed(JSON.parse(readFileSync(FILE, "utf8"))),
    "herdr",
  );
  return ajv.validate(`herdr#/schemas/${schema}`, message)
    ? null
    : `${schema}: ${JSON.stringify(message).slice(0, 600)}`;
}
