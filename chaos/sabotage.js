export function prove() {}
