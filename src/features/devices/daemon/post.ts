// One POST to a push service. A redirect is never followed.

import { codeOf } from "../../../model/errors.ts";

const TIMEOUT_MS = 15_000;
/** After any other failure the message may have arrived, and a second would be a double. */
const NEVER_LEFT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "ENETUNREACH", "EHOSTUNREACH", "ENETDOWN"];

export interface Posted {
  status: number | null;
  /** Null if it was taken. It names only the host, since the rest of the address is a secret. */
  problem: string | null;
  mayRetry: boolean;
}

export async function post(url: URL, headers: Record<string, string>, body: Buffer | string): Promise<Posted> {
  const { request } = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    request(url, { method: "POST", headers, signal, agent: false }, (response) => {
      const status = response.destroy().statusCode ?? 0;
      const problem = status >= 200 && status < 300 ? null : `${url.host} answered ${status}`;
      resolve({ status, problem, mayRetry: status === 429 || status >= 500 });
    })
      .on("error", (error) => {
        const why = signal.aborted
          ? `did not answer in ${TIMEOUT_MS / 1000} s`
          : `cannot be reached (${codeOf(error)})`;
        resolve({ status: null, problem: `${url.host} ${why}`, mayRetry: NEVER_LEFT.includes(codeOf(error) ?? "") });
      })
      .end(body);
  });
}
