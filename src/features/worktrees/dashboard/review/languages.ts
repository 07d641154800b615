// The languages that get colour. Each grammar is a bundle of its own, which is loaded when a file needs it.

export interface Language {
  name: string;
  load(): Promise<{ default: unknown }>;
}

/** With the endings, or the whole names, of its files. */
const GRAMMARS: Record<string, [files: string, load: Language["load"]]> = {
  bash: ["sh bash zsh .bashrc .zshrc .profile .envrc", () => import("highlight.js/lib/languages/bash")],
  c: ["c h", () => import("highlight.js/lib/languages/c")],
  clojure: ["clj cljs cljc edn", () => import("highlight.js/lib/languages/clojure")],
  cmake: ["cmake cmakelists.txt", () => import("highlight.js/lib/languages/cmake")],
  cpp: ["cc cpp cxx hh hpp hxx cu", () => import("highlight.js/lib/languages/cpp")],
  csharp: ["cs", () => import("highlight.js/lib/languages/csharp")],
  css: ["css", () => import("highlight.js/lib/languages/css")],
  dart: ["dart", () => import("highlight.js/lib/languages/dart")],
  dockerfile: ["dockerfile containerfile", () => import("highlight.js/lib/languages/dockerfile")],
  elixir: ["ex exs", () => import("highlight.js/lib/languages/elixir")],
  erlang: ["erl hrl", () => import("highlight.js/lib/languages/erlang")],
  go: ["go", () => import("highlight.js/lib/languages/go")],
  graphql: ["graphql gql", () => import("highlight.js/lib/languages/graphql")],
  groovy: ["groovy gradle jenkinsfile", () => import("highlight.js/lib/languages/groovy")],
  haskell: ["hs", () => import("highlight.js/lib/languages/haskell")],
  ini: ["toml ini cfg", () => import("highlight.js/lib/languages/ini")],
  java: ["java", () => import("highlight.js/lib/languages/java")],
  javascript: ["js jsx mjs cjs", () => import("highlight.js/lib/languages/javascript")],
  json: ["json jsonc json5 jsonl", () => import("highlight.js/lib/languages/json")],
  julia: ["jl", () => import("highlight.js/lib/languages/julia")],
  kotlin: ["kt kts", () => import("highlight.js/lib/languages/kotlin")],
  lua: ["lua", () => import("highlight.js/lib/languages/lua")],
  makefile: ["makefile mk", () => import("highlight.js/lib/languages/makefile")],
  markdown: ["md markdown mdx", () => import("highlight.js/lib/languages/markdown")],
  nix: ["nix", () => import("highlight.js/lib/languages/nix")],
  objectivec: ["m mm", () => import("highlight.js/lib/languages/objectivec")],
  ocaml: ["ml mli", () => import("highlight.js/lib/languages/ocaml")],
  perl: ["pl pm", () => import("highlight.js/lib/languages/perl")],
  php: ["php", () => import("highlight.js/lib/languages/php")],
  powershell: ["ps1 psm1", () => import("highlight.js/lib/languages/powershell")],
  protobuf: ["proto", () => import("highlight.js/lib/languages/protobuf")],
  python: ["py pyi bzl", () => import("highlight.js/lib/languages/python")],
  r: ["r", () => import("highlight.js/lib/languages/r")],
  ruby: ["rb rake gemspec gemfile rakefile", () => import("highlight.js/lib/languages/ruby")],
  rust: ["rs", () => import("highlight.js/lib/languages/rust")],
  scala: ["scala sbt", () => import("highlight.js/lib/languages/scala")],
  scss: ["scss", () => import("highlight.js/lib/languages/scss")],
  sql: ["sql", () => import("highlight.js/lib/languages/sql")],
  swift: ["swift", () => import("highlight.js/lib/languages/swift")],
  typescript: ["ts tsx mts cts", () => import("highlight.js/lib/languages/typescript")],
  xml: ["xml html htm svg vue svelte plist csproj", () => import("highlight.js/lib/languages/xml")],
  yaml: ["yaml yml", () => import("highlight.js/lib/languages/yaml")],
};

const BY_FILE = new Map(
  Object.entries(GRAMMARS).flatMap(([name, [files, load]]) => files.split(" ").map((file) => [file, { name, load }])),
);

export function languageOf(path: string): Language | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  return BY_FILE.get(name) ?? BY_FILE.get(name.slice(name.lastIndexOf(".") + 1));
}
