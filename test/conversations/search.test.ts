import fc from "fast-check";
import { expect, test } from "vitest";
import {
  locate,
  piecesOf,
  queryFor,
  splitAtMatches,
  termsOf,
  tokensOf,
} from "../../src/features/conversations/model/search.ts";

/** What FTS5 makes of a query. */
function indexFinds(text, term) {
  const tokens = [...tokensOf(text)];
  return [...(queryFor(term) ?? "").matchAll(/"([^"]*)"(\*?)/g)].every(([, wanted, star]) =>
    tokens.some((token) => (star ? token.startsWith(wanted) : token === wanted)),
  );
}

const finds = (text, search) =>
  termsOf(search).every((term) => indexFinds(text, term) && !locate(text, term).next().done);

test.each([
  ["ログイン画面の不具合を直して", ["不具合", "画面", "直", "て", "ﾛｸﾞｲﾝ"], ["画像", "面画"]],
  ["APIのtimeout設定", ["apiの", "timeout設", "のtime"], ["設計"]],
  ["로그인화면을 고쳐", ["화면", "고쳐"], ["화장"]],
  ["แก้ไขหน้าจอ", ["หน้า"], ["หลัง"]],
  ["call parseHTTPError404(x)", ["parsehttp", "HTTPerror", "error404", "404", "(x)"], ["arse", "405"]],
  ["MAX_RETRY_COUNT in src/cart/check-out.ts", ["retry_count", "cart/check", "/cart/", "out.ts"], ["cart/out"]],
  ["Straße, CAFÉ, ΟΔΟΣ, Привет, İstanbul", ["STRASSE", "cafe", "οδος", "привет", "istanbul"], ["strase"]],
  ['use "a OR b" and x => y* 🎉', ['"a', "OR", "=>", "y*", "🎉"], ["us*", "NEAR(a", "-use", "tokens:use"]],
  ["internationalisation", ["internationalis"], ["internationaliz"]],
])("in %s", (text, found, missed) => {
  expect(found.filter((search) => !finds(text, search))).toEqual([]);
  expect(missed.filter((search) => finds(text, search))).toEqual([]);
});

test("any word of any text finds it, and its query holds nothing but quoted tokens", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "grapheme", maxLength: 20 }), { maxLength: 5 }), (words) => {
      const text = words.join(" ");
      for (const word of words) {
        expect(finds(text, word)).toBe(true);
        for (const term of termsOf(word)) expect(queryFor(term) ?? "").toMatch(/^("[^"\s]+"\*? ?)*$/);
        expect(splitAtMatches(text, termsOf(word)).join("")).toBe(text);
      }
    }),
    { seed: 19, numRuns: 500 },
  );
});

test("a match is marked where it stands, whatever folding did to the text before it", () => {
  expect(splitAtMatches("Große ﬁle… Café cafe", ["cafe"])).toEqual(["Große ﬁle… ", "Café", " ", "cafe", ""]);
});

test("no cut of a long text parts a word", () => {
  for (const filler of ["x ", "あい"])
    for (let before = 3990; before < 4002; before++)
      expect([...piecesOf(`${filler.repeat(before)}不具合の原因${filler.repeat(5000)}`)].join("|")).toContain(
        "不具合の原因",
      );
});

test("an overlong search is refused", () => expect(() => termsOf("a".repeat(1001))).toThrow(/1000 characters/));
