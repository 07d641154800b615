/** Starts a turn with a message that Pi shows as Radar's, and not as something that the user typed. */
export function wakeWith(pi: { sendMessage(message: object, options: object): void }, content: string): void {
  pi.sendMessage({ customType: "radar", content, display: true }, { triggerTurn: true, deliverAs: "followUp" });
}
