import { chosenBackend } from "../config/backend.ts";
import { RadarError } from "../model/errors.ts";
import type { Client } from "./client.ts";

/** A daemon keeps the backend that it started with. Whoever asks for the other must not get this one unawares. */
export async function checkBackend(client: Client): Promise<void> {
  try {
    const wanted = chosenBackend();
    const { backend } = await client.call("daemon.ping", {});
    if (backend === wanted) return;
    throw new RadarError(
      "other_backend",
      `RADAR_CONTROL_BACKEND asks for ${wanted}, and the running daemon uses ${backend}. Run "radar daemon stop" first: no agent is disturbed.`,
    );
  } catch (error) {
    client.close();
    throw error;
  }
}
