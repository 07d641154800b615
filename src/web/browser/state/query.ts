import { useEffect, useState } from "preact/hooks";
import { codeOf, messageOf } from "../../../model/errors.ts";
import type { Method, Params, Results } from "../../../protocol/methods.ts";
import { call, isLive } from "./link.ts";

export interface Query<T> {
  data?: T | undefined;
  error?: string | undefined;
}

/** Reads again when `version` changes, and after each time offline. The last answer stays on show meanwhile. */
export function useQuery<M extends Method>(method: M, params: Params<M> | null, version?: unknown): Query<Results[M]> {
  const key = JSON.stringify([method, params]);
  const [held, setHeld] = useState<Query<Results[M]> & { key?: string }>({});
  const live = isLive.value;
  useEffect(() => {
    if (!live || !params) return;
    let wanted = true;
    call(method, params).then(
      (data) => wanted && setHeld({ key, data }),
      (error) => wanted && codeOf(error) !== "disconnected" && setHeld({ key, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [key, live, version]);
  return held.key === key ? held : {};
}
