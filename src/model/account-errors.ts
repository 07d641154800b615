// Errors that the next prompt would meet too, until a person sees to a login, a key, a bill or an admin's rule.
// Most wordings come from the providers, which several agents share. Only the error that ended a turn is tested.
const WORDINGS = [
  /(?:^|status|error|code|HTTP)\W{0,3}40[12]\b|\bunauthori[sz]ed\b|\bunauthenticated\b|payment required/,
  /\b(?:run|use) ['`"]?\/login\b|\bnot (?:logged|signed) in\b|\b(?:sign|log) in again\b|\bre-?authenticate\b/,
  /\b(?:login|sign-in|credentials?|(?:oauth|access|refresh|auth) token) (?:(?:has|have|is|are|was) )?(?:been )?(?:expired|revoked|invalid)/,
  /\btoken refresh failed|\binvalid_grant\b|\bauthentication(?: failed|_error)|ProviderAuthError|apiKeyHelper script is failing/,
  /\b(?:invalid|incorrect|missing|no) (?:x-)?(?:api[ _-]?key|auth token|bearer token|authentication)/,
  /\bapi[ _-]?key (?:is |was )?(?:not valid|invalid|missing|expired|reported as leaked)|missing environment variable/,
  /\bcredit balance\b|\binsufficient[ _](?:balance|credits?|funds|quota)|\bout of (?:usage|credits)|requires (?:usage|more) credits/,
  /check your plan and billing|\bno payment method|\bspend(?:ing)? (?:cap|limit)|upgrade to Plus|usage limit is set to/,
  /disabled (?:by your admin|for your org)|disabled organization|seat type doesn['’]t include/,
  /\b(?:organization|account) (?:has (?:been )?(?:disabled|deactivated|suspended)|does not have access|is (?:on hold|not active|disabled|suspended))/,
];

export const ACCOUNT_ERROR = new RegExp(WORDINGS.map(({ source }) => source).join("|"), "i");

export function isAccountError(message: string): boolean {
  return ACCOUNT_ERROR.test(message.slice(0, 2000).replace(/\s+/g, " "));
}
