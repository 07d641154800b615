// The browser client. Tabs, pages and figures show in this order.
import { BACKLOG } from "../features/backlog/web/index.tsx";
import { CONVERSATIONS } from "../features/conversations/web/index.ts";
import { HOSTS } from "../features/hosts/web/index.tsx";
import { LANDINGS } from "../features/landing/web/index.tsx";
import { QUOTA } from "../features/quota/web/index.tsx";
import { RUNS } from "../features/runs/web/index.tsx";
import { USAGE } from "../features/usage/web/index.tsx";
import { WORKTREES } from "../features/worktrees/web/index.tsx";
import { startApp } from "../web/browser/app.tsx";

startApp([BACKLOG, RUNS, LANDINGS, CONVERSATIONS, WORKTREES, USAGE, QUOTA, HOSTS]);
