// What a search finds.

/** A term in lower case matches any case. */
export const folded = (text: string, term: string): string => (term === term.toLowerCase() ? text.toLowerCase() : text);
export const holdsTerm = (text: string, term: string): boolean => folded(text, term).includes(term);
