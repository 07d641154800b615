// The built client. It is read once, so no request's path reaches the disk, and an upgrade cannot mix two builds.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";
import { getMimeType } from "hono/utils/mime";
import { RadarError } from "../../model/errors.ts";

const COMPRESSORS = {
  // The best quality takes ten times as long, for a few percent.
  br: (bytes: Buffer) => promisify(brotliCompress)(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
  gzip: (bytes: Buffer) => promisify(gzip)(bytes),
};
type Encoding = keyof typeof COMPRESSORS;

interface ClientFile {
  type: string;
  etag: string;
  bytes: Buffer;
  compressed: Partial<Record<Encoding, Promise<Buffer>>>;
}

export class ClientFiles {
  private readonly files = new Map<string, ClientFile>();

  constructor(folder: string) {
    for (const name of existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : []) {
      if (!statSync(join(folder, name)).isFile()) continue;
      const bytes = readFileSync(join(folder, name));
      const etag = `W/"${createHash("sha256").update(bytes).digest("hex").slice(0, 16)}"`;
      this.files.set(`/${name}`, {
        type: getMimeType(name) ?? "application/octet-stream",
        etag,
        bytes,
        compressed: {},
      });
    }
  }

  async serve({ url = "/", headers }: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = "/"] = url.split("?");
    const file = this.files.get(path) ?? (/^\/(api|assets)\//.test(path) ? undefined : this.files.get("/index.html"));
    if (!file) throw new RadarError("not_found", "There is nothing at this address.");
    const caching = path.startsWith("/assets/") ? "public, max-age=31536000, immutable" : "no-cache";
    const common = { "content-type": file.type, "cache-control": caching, etag: file.etag, vary: "accept-encoding" };
    if (headers["if-none-match"] === file.etag) return void response.writeHead(304, common).end();
    const accepted = String(headers["accept-encoding"]).split(/\s*,\s*/);
    const encoding = (["br", "gzip"] as const).find((one) => accepted.includes(one) && file.type !== "image/png");
    if (encoding) file.compressed[encoding] ??= COMPRESSORS[encoding](file.bytes);
    const body = (encoding && (await file.compressed[encoding])) || file.bytes;
    response.writeHead(200, {
      ...common,
      "content-length": body.length,
      ...(encoding && { "content-encoding": encoding }),
    });
    response.end(body);
  }
}
