import { configStore } from "../../lib/store";

export const DECISIONS = { all: "All", allowed: "Allowed", approved: "Approved", denied: "Denied" };

export const NO_FILTER = { tool: "", client: "", profile: "", decision: "all" as keyof typeof DECISIONS };

export const auditFilter = configStore(NO_FILTER);

/** For each page turned, the id of its oldest event. */
export const auditPages = configStore<number[]>([]);

export function narrowAudit(change: Partial<typeof NO_FILTER>): void {
  auditFilter.set({ ...auditFilter.get(), ...change });
  auditPages.set([]);
}
