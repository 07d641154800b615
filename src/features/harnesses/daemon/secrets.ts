// The values of one harness's env file, for as long as its agent may still show them.

import type { Variables } from "../../../daemon/lifecycle/launch-plan.ts";
import type { Secrets } from "../../../model/censor.ts";
import { type Censor, censorFor } from "../../../model/censor.ts";
import { secretsOf } from "../model/secrets.ts";

/** A resumed conversation draws again what was printed before the file was edited. */
const KEPT_VERSIONS = 4;

export class KnownSecrets {
  list: Secrets = [];
  censor: Censor | undefined;
  private versions: Variables[] = [];

  add(variables: Variables): void {
    const others = this.versions.filter((version) => JSON.stringify(version) !== JSON.stringify(variables));
    this.versions = [...others, variables].slice(-KEPT_VERSIONS);
    this.list = secretsOf(...this.versions);
    this.censor = censorFor(this.list);
  }
}
