// Made-up coding work, the same for each seed. Words follow Zipf's law, so that an index of them has a real one's size.

const COMMON =
  "the to a and of in is that it for with this test file not now on be function error run change return value".split(
    " ",
  );
const SYLLABLES = [..."bcdfghklmnprstvw"].flatMap((first) =>
  ["a", "e", "i", "o", "u", "er", "an"].map((rest) => first + rest),
);
const KANA = [
  ..."のにはをたがでてとしれさあるいうかなすまテストファイル設定変更確認関数実行追加修正問題結果必要場合処理",
];
const VOCABULARY = 60_000;
const CODE_BYTES = 4 << 20;

export class Work {
  constructor(seed) {
    this.state = seed;
    const word = () => this.times(2 + this.below(3), () => this.pick(SYLLABLES)).join("");
    this.words = [...COMMON, ...this.times(VOCABULARY, word)];
    const line = () => `  const ${this.identifier()} = ${this.identifier()}("${this.word()}", ${this.below(999)});\n`;
    this.code = this.times(CODE_BYTES / 50, line).join("");
  }

  /** Mulberry32. */
  random() {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  below = (count) => Math.floor(this.random() * count);
  pick = (items) => items[this.below(items.length)];
  times = (count, make) => Array.from({ length: count }, make);
  /** About `mean`, with a long tail. */
  around = (mean) => Math.ceil((mean / 2) * Math.log(1 - this.random()) ** 2);
  hex = (length) => this.times(length, () => this.below(16).toString(16)).join("");
  uuid = () => `${this.hex(8)}-${this.hex(4)}-4${this.hex(3)}-8${this.hex(3)}-${this.hex(12)}`;
  word = () => this.words[Math.floor(this.words.length ** this.random()) - 1];
  identifier = () => this.word() + this.word().replace(/^./, (letter) => letter.toUpperCase());
  path = () => `src/${this.word()}/${this.word()}-${this.word()}.ts`;

  source(bytes) {
    const start = this.below(this.code.length - bytes);
    return this.code.slice(start, start + bytes);
  }

  sentence() {
    if (this.random() < 0.03) return `${this.times(10 + this.below(30), () => this.pick(KANA)).join("")}。`;
    const words = this.times(6 + this.below(14), this.word);
    if (this.random() < 0.4) words.push(`\`${this.random() < 0.5 ? this.identifier() : this.path()}\``);
    return `${words.join(" ")}.`;
  }

  prose(bytes) {
    let text = this.sentence();
    while (text.length < bytes) text += this.pick([" ", " ", " ", "\n\n", "\n- "]) + this.sentence();
    return text;
  }

  /** One request to the model. With a `command`, its reply calls the shell. */
  request(text, command) {
    const usage = { input: 5 + this.around(900), cached: 15_000 + this.below(90_000), output: 20 + this.around(400) };
    const call = command && { id: this.hex(24), command, output: this.source(Math.min(50_000, this.around(3000))) };
    return { id: this.hex(24), thought: this.random() < 0.4 ? this.prose(this.around(400)) : "", text, call, usage };
  }

  /** A prompt of some 250 bytes, about 8 calls with 3 KB of output each, and an answer of about 1 KB. */
  turn() {
    const command = () =>
      this.pick([
        () => `sed -n 1,${this.below(400)}p ${this.path()}`,
        () => `rg -n ${this.identifier()} src`,
        () => `npm test -- ${this.path()}`,
        () => `git show ${this.hex(7)} --stat`,
      ])();
    const calls = this.times(this.below(17), () => this.request(this.random() < 0.4 ? this.sentence() : "", command()));
    const block = this.random() < 0.2 ? `\n\n\`\`\`ts\n${this.source(400)}\n\`\`\`` : "";
    return {
      prompt: this.prose(this.around(200)),
      requests: [...calls, this.request(this.prose(this.around(900)) + block)],
    };
  }
}
