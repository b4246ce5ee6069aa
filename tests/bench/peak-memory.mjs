// Loaded into a measured process. On Linux `maxRSS` starts from the parent's size, so /proc is asked first.
import { existsSync, readFileSync, writeFileSync } from "node:fs";

process.on("exit", () => {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  writeFileSync(
    process.env.PEAK_MEMORY_FILE,
    String(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS),
  );
});
