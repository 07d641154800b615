import { RadarError, relayedError } from "../../../model/errors.ts";
import type { Refusal, Routes } from "../../contract.ts";
import { readToken } from "./token.ts";

/** The code of a refusal that says that this device is not paired. */
export const UNPAIRED = "unpaired";
const PATIENCE_MS = { json: 10_000, file: 120_000 };

export async function post<R extends keyof Routes>(route: R, body: Routes[R]["body"]): Promise<Routes[R]["reply"]> {
  const token = route === "/api/pair" ? null : await readToken();
  if (token === undefined) throw relayedError(UNPAIRED, "This device is not paired.");
  const file = body instanceof Blob ? body : null;
  const response = await fetch(route, {
    method: "POST",
    headers: { "content-type": file?.type ?? "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    body: file ?? JSON.stringify(body),
    signal: AbortSignal.timeout(file ? PATIENCE_MS.file : PATIENCE_MS.json),
  }).catch(() => null);
  const reply: unknown = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply as Routes[R]["reply"];
  // A proxy's own refusal is not Radar's, and must not unpair the device.
  const { error } = (reply ?? {}) as Partial<Refusal>;
  if (!error?.message) throw new RadarError("offline", "Radar cannot be reached. Check that radar web is running.");
  throw relayedError(token && response?.status === 401 ? UNPAIRED : error.code, error.message);
}
