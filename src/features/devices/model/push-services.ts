// Where Web Push may go. A device names its own endpoint, which must not aim Radar at anything else.

/** Those of Chrome, Firefox, Safari and Edge. */
const KNOWN =
  /^(fcm\.googleapis\.com|jmt17\.google\.com|updates\.push\.services\.mozilla\.com|[a-z0-9-]+\.(push\.apple\.com|notify\.windows\.com))$/;

/** `added` are the origins that `radar web` was started with. */
export function isPushService(endpoint: string, added: readonly string[]): boolean {
  if (!URL.canParse(endpoint)) return false;
  const { protocol, host, origin, username, password } = new URL(endpoint);
  return !username && !password && (added.includes(origin) || (protocol === "https:" && KNOWN.test(host)));
}
