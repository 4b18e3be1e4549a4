import { expect, test } from "vitest";
import { audit } from "./audit";
import { openApp } from "./harness";
import { button, command, confirm, region } from "./page";

const ZED = ".config/zed/settings.json";
const SETTINGS =
  '{\n  // Mine.\n  "context_servers": {\n    "shell": { "command": "sh", "args": [] }\n  }\n}\n';

test("all ten clients are listed, and one whose file does not parse says so", async () => {
  const { page } = await openApp("servers: {}\n", { ".cursor/mcp.json": '{"mcpServers": ' });
  await command(page, "connect a client");
  const broken = button(page, "Connect Cursor");
  expect(await broken.isDisabled()).toBe(true);
  expect(await region(page, "On this computer").locator("[data-tone=danger]").innerText()).toContain(
    "mcp.json",
  );
  expect(await page.getByRole("button", { name: /^Connect / }).count()).toBe(10);
  await audit(page, "the clients", false);
});

test("a client can keep its own entries, and disconnecting leaves its file as it was", async () => {
  const { page, engine } = await openApp("servers: {shell: {command: sh, start: on_demand}}\n", {
    [ZED]: SETTINGS,
  });
  const diff = () => region(page, "Change to the file").innerText();
  await command(page, "connect a client");
  await button(page, "Connect Zed").click();
  expect(await diff()).toContain('"enabled": false');
  await page.getByRole("checkbox", { name: /^Switch off its own entries for shell/ }).uncheck();
  await expect.poll(diff).not.toContain('"enabled": false');
  await confirm(page, "Connect");
  expect(engine.read(ZED)).toContain('"pegboard"');
  expect(engine.read(ZED)).not.toContain('"enabled"');

  await button(page, "Disconnect Zed").click();
  expect(await diff()).toMatch(/^-\s+"pegboard"/m);
  await confirm(page, "Disconnect");
  expect(engine.read(ZED)).toBe(SETTINGS);
});
