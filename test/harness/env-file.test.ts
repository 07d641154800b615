import { expect, test } from "vitest";
import { readEnvFile } from "../../src/features/harnesses/model/env-file.ts";

test("a value in backticks spans lines, and one on a single line keeps them", () => {
  expect(readEnvFile("K=`first\nZebra9w=\nlast`\nB=`x`").variables).toEqual({ K: "first\nZebra9w=\nlast", B: "`x`" });
});

test.each(["-----BEGIN KEY-----", '"unclosed', "first\nMIIEvQIB"])(
  "the padded end of a key that no quotes hold is not taken for a name: %j",
  (start) => {
    const { variables, oddLines } = readEnvFile(`K=${start}\nZebra9w=\nB=1\nmyEmpty=`);
    expect([Object.keys(variables), oddLines.length]).toEqual([["K", "B", "myEmpty"], 1]);
  },
);
