/** What one of doctor's checks found. */
export interface Finding {
  status: "ok" | "warning" | "problem";
  detail: string;
  fix: string | null;
}

export const ok = (detail: string, fix: string | null = null): Finding => ({ status: "ok", detail, fix });
export const warning = (detail: string, fix: string): Finding => ({ status: "warning", detail, fix });
export const problem = (detail: string, fix: string | null): Finding => ({ status: "problem", detail, fix });

export interface Check extends Finding {
  name: string;
}
