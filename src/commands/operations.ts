import type { Operation } from "../protocol/views.ts";
import { argument, type CommandSet, command, flag, integer, option, request } from "./command.ts";
import { listTable, table } from "./format/agent.ts";

const ID = argument("ID", "a request id");

const statusOf = ({ delivery, outcome, state }: Operation): string => delivery?.status ?? outcome ?? state;
const messageOf = ({ delivery, message }: Operation): string => delivery?.message ?? message ?? "";

function askedBy({ asked_by }: Operation): string | null {
  return asked_by && `${asked_by.type}${asked_by.name ? ` ${asked_by.name}` : ""}`;
}

function row(one: Operation): (string | null)[] {
  return [one.id, one.method.replace(/^radar\./, ""), one.target, statusOf(one), askedBy(one), messageOf(one)];
}

function sheet(operation: Operation): string {
  const { id, method, target, requested_at, completed_at } = operation;
  const facts = {
    id,
    method,
    target,
    "asked by": askedBy(operation),
    status: statusOf(operation),
    message: messageOf(operation),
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
      run: request("radar.op.list", ({ operations }) =>
        listTable(["ID", "WHAT", "TARGET", "STATUS", "ASKED BY", "MESSAGE"], operations.map(row), "No operations."),
      ),
    }),
    command({
      name: "op get",
      summary: "Show an operation's outcome",
      example: "deploy-42",
      access: "read",
      input: { id: ID },
      run: request("radar.op.get", ({ operation }) => sheet(operation)),
    }),
    command({
      name: "op cancel",
      summary: "Withdraw a queued prompt",
      example: "deploy-42",
      access: "act",
      input: { id: ID },
      run: request("radar.op.cancel", ({ operation }) => sheet(operation)),
    }),
  ],
  groups: { op: "Operations, queued prompts among them" },
};
