// What a search finds.

/** A term in lower case matches any case. */
export const folded = (text: string, term: string): string => (term === term.toLowerCase() ? text.toLowerCase() : text);
export const holdsTerm = (text: string, term: string): boolean => folded(text, term).includes(term);

/** The same test, for use on many texts. */
export function holding(term: string): (text: string) => boolean {
  return term === term.toLowerCase() ? (text) => text.toLowerCase().includes(term) : (text) => text.includes(term);
}
