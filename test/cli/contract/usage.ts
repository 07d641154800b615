export const script = [["usage", 0, "usage"]];
