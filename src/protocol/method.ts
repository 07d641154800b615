// How a method is declared. Its one declaration says all that the daemon, a link to a host and the library need to know.
import { strictObject as object, ZodMiniObject, type ZodMiniType } from "zod/mini";

/** From the least to the most. `admin` changes Radar itself, or what runs with nobody asking. */
export const ACCESS = ["read", "act", "admin"] as const;
export type Access = (typeof ACCESS)[number];

/**
 * Where a result holds names, ids and handles, which get their host's name in front when they come from another machine.
 * `true`: one, or a list. `list`: a list only. `advice`: a sentence with commands in it. `row`: an agent.
 */
export type Names = true | "list" | "advice" | "row" | { readonly [key: string]: Names };

export interface Result<T> {
  names: Names;
  /** Never set. It carries the type. */
  type?: T;
}

export interface Declaration<P extends ZodMiniObject = ZodMiniObject, R = unknown> {
  params: P;
  result: Result<R>;
  access: Access;
  /**
   * `by-name`: it goes to the host that its params name. `by-operation`: to the one that has its operation.
   * `on-request`: only through `radar.host.call`. `never`: it belongs to a connection to this daemon.
   */
  remote: "by-name" | "by-operation" | "on-request" | "never";
  /**
   * When a link is cut. `free`: it changes nothing, and is sent again. `same-id`: it is sent again, and runs once under
   * its id. `never`: it is worthless when late.
   */
  retry: "free" | "same-id" | "never";
}

export const returns = <T>(names: { [K in keyof T]?: Names } = {}): Result<T> => ({ names: names as Names });

type Schema<S> = S extends ZodMiniObject ? S : S extends Record<string, ZodMiniType> ? ZodMiniObject<S> : never;

/** `params` are the fields of an object that takes no others, or a schema of their own. */
const declaring =
  (access: Access, remote: Declaration["remote"] = "by-name") =>
  <S extends ZodMiniObject | Record<string, ZodMiniType>, R>(
    params: S,
    result: Result<R>,
    options: Partial<Pick<Declaration, "remote" | "retry">> = {},
  ): Declaration<Schema<S>, R> => ({
    params: (params instanceof ZodMiniObject ? params : object(params as Record<string, ZodMiniType>)) as Schema<S>,
    result,
    access,
    remote,
    retry: access === "read" ? "free" : "same-id",
    ...options,
  });

export const read = declaring("read");
export const act = declaring("act");
export const admin = declaring("admin");

/** The same three, for a table of methods that all have one `remote`. */
export const withRemote = (remote: Declaration["remote"]): Record<Access, typeof read> => ({
  read: declaring("read", remote),
  act: declaring("act", remote),
  admin: declaring("admin", remote),
});
