// What Radar uses of highlight.js. Its own types would give all of the program a browser's globals.
declare const highlighter: {
  registerLanguage(name: string, grammar: unknown): void;
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
};
export default highlighter;
