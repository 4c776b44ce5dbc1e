// Splits code into coloured pieces of text. No HTML is made, so the code stays text.
import Prism from "prismjs";
import "prismjs/components/prism-c";
import "prismjs/components/prism-cpp";
import "prismjs/components/prism-java";
import "prismjs/components/prism-lua";
import "prismjs/components/prism-python";

Prism.manual = true;

export interface Piece {
  text: string;
  kind: string;
}

const LANGUAGES = new Map([
  ["py", "python"],
  ["lua", "lua"],
  ["java", "java"],
]);

/** The pieces of each line. */
export function highlight(file: string, lines: string[]): Piece[][] {
  const grammar = Prism.languages[LANGUAGES.get(file.split(".").at(-1) ?? "") ?? "cpp"] ?? {};
  const result: Piece[][] = [[]];
  const visit = (token: Prism.TokenStream, kind: string): void => {
    if (Array.isArray(token)) {
      for (const part of token) visit(part, kind);
    } else if (typeof token !== "string") {
      visit(token.content, token.type);
    } else {
      token.split("\n").forEach((text, i) => {
        if (i > 0) result.push([]);
        result.at(-1)?.push({ text, kind });
      });
    }
  };
  visit(Prism.tokenize(lines.map((line) => line.replaceAll("\n", " ")).join("\n"), grammar), "");
  return result;
}
