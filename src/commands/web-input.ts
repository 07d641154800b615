import { DEFAULT_PORT } from "../model/web-address.ts";
import { integer, option, repeated } from "./command.ts";

/** The flags of `radar web`, which the service and the demo pass on. */
export const WEB_INPUT = {
  port: integer("N", `the port on loopback (default: ${DEFAULT_PORT}; 0 is any free one)`),
  url: option("URL", "the address at which your tunnel or proxy reaches it"),
  pushService: repeated("URL", "a Web Push service to accept, beside those of the main browsers"),
};
