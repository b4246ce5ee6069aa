import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

// Tests give the same result inside a Git hook, on a CI runner and under any user's Git settings.
for (const name of Object.keys(process.env)) {
  if (/^(GIT_|GITHUB_|GITLAB_|CI_|HUSKY|NODE_EXTRA_CA_CERTS$|FORCE_COLOR$|GLIBC_TUNABLES$)/.test(name))
    delete process.env[name];
}
Object.assign(process.env, {
  GIT_CONFIG_GLOBAL: fileURLToPath(new URL("gitconfig", import.meta.url)),
  GIT_TEMPLATE_DIR: join(tmpdir(), "template"),
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
  GIT_EDITOR: "true",
});
