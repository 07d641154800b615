import type { Operation } from "../protocol/views.ts";
import { argument, type CommandSet, command, flag, integer, option } from "./command.ts";
import { table } from "./format/agent.ts";

const ID = argument("ID", "a request id");

const standing = ({ delivery, outcome, state }: Operation): string => delivery?.status ?? outcome ?? state;
const why = ({ delivery, message }: Operation): string => delivery?.message ?? message ?? "";

function askedBy({ asked_by }: Operation): string | null {
  return asked_by && `${asked_by.type}${asked_by.name ? ` ${asked_by.name}` : ""}`;
}

function sheet(operation: Operation): string {
  const { id, method, target, requested_at, completed_at } = operation;
  const facts = {
    id,
    method,
    target,
    "asked by": askedBy(operation),
    status: standing(operation),
    message: why(operation),
    requested: requested_at,
    completed: completed_at,
  };
  return table(Object.entries(facts).filter(([, value]) => value));
}

export const OPERATIONS: CommandSet = {
  commands: [
    command({
      name: "op list",
      summary: "List recent operations and queued prompts, oldest first",
      example: "--unfinished",
      access: "read",
      input: {
        unfinished: flag("only those queued or under way"),
        agent: option("NAME", "only this agent's"),
        limit: integer("N", "how many finished ones (default: 50)"),
      },
      async run(params, { daemon }) {
        const json = await daemon.call("radar.op.list", params);
        const rows = json.operations.map((one) => [
          one.id,
          one.method.replace(/^radar\./, ""),
          one.target,
          standing(one),
          askedBy(one),
          why(one),
        ]);
        return {
          json,
          text:
            rows.length > 0
              ? table([["ID", "WHAT", "TARGET", "STATUS", "ASKED BY", "MESSAGE"], ...rows])
              : "No operations.",
        };
      },
    }),
    command({
      name: "op get",
      summary: "Show what became of an operation",
      example: "deploy-42",
      access: "read",
      input: { id: ID },
      async run(params, { daemon }) {
        const json = await daemon.call("radar.op.get", params);
        return { json, text: sheet(json.operation) };
      },
    }),
    command({
      name: "op cancel",
      summary: "Withdraw a queued prompt",
      example: "deploy-42",
      access: "act",
      input: { id: ID },
      async run(params, { daemon }) {
        const json = await daemon.call("radar.op.cancel", params);
        return { json, text: sheet(json.operation) };
      },
    }),
  ],
  groups: { op: "Operations, queued prompts among them" },
};
