import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { audit, MARKUP } from "./audit";
import { openApp } from "./harness";
import {
  box,
  button,
  choose,
  command,
  confirm,
  dialog,
  goTo,
  press,
  region,
  rows,
  tab,
  texts,
  value,
  write,
} from "./page";
import { describeWorkflow, STRAY_TAG, startTickets, WITH_TICKETS } from "./ticketService";

const listed = (page: Page) => () => texts(rows(page, "Services"));
const details = (page: Page) => region(page, "Service details");
const basic = (pair: string) => `Basic ${Buffer.from(pair).toString("base64")}`;

test("a service is added from a URL, called, edited, switched and removed", async () => {
  const { url, calls } = await startTickets(STRAY_TAG);
  const { page, engine } = await openApp("# Mine\nservers: {}\n");
  await command(page, "add an openapi service");
  await box(page, "Name").fill("tickets");
  await box(page, "OpenAPI").fill(`${url}/openapi.json`);
  await box(page, "Timeout").fill("soon");
  await press(page, "Mod+s");
  expect(await region(page, "Service form").getByRole("alert").innerText()).toContain("timeout");
  await audit(page, "a service's form", false);
  await box(page, "Timeout").fill("");
  await press(page, "Mod+s");
  await expect.poll(listed(page)).toEqual(["tickets 5 operations Ready"]);
  await page.getByRole("list", { name: "Tools" }).getByText(STRAY_TAG).waitFor();
  await audit(page, "a service", false);

  await button(page, "Edit").click();
  await box(page, "Alias").fill("desk");
  // The switch is saved at once, and is no clash with the edit.
  await page.getByRole("switch", { name: "tickets", exact: true }).click();
  await expect.poll(engine.readConfig).toContain("enabled: false");
  await box(page, "Name").fill("helpdesk");
  await press(page, "Mod+s");
  await button(page, "Switch it on").click();
  await expect.poll(listed(page)).toEqual(["helpdesk 5 operations Ready"]);
  await engine.cli("run", 'desk.list_tickets(status="open")');
  expect(calls.map(({ line }) => line)).toEqual(["GET /tickets?status=open"]);

  await choose(page, "Remove the service");
  await confirm(page, "Remove");
  await page.getByText("No services yet").waitFor();
  expect(engine.readConfig()).toContain("# Mine");
  expect(engine.readConfig()).not.toContain("helpdesk");
});

test("a file that is missing is a problem until it is there, and a bad operation is a warning", async () => {
  const { files } = await startTickets();
  const { page, engine } = await openApp();
  await command(page, "add an openapi service");
  await box(page, "Name").fill("tickets");
  await box(page, "OpenAPI").fill("later.json");
  await press(page, "Mod+s");
  expect(await details(page).getByRole("alert").innerText()).toContain("later.json");
  await page.getByRole("navigation").getByText("1 failed").waitFor();
  await audit(page, "a service that failed", false);

  const description = JSON.parse(files["tickets.json"]);
  description.paths["/broken"] = { get: { operationId: "broken", parameters: [{ $ref: "#/nowhere" }] } };
  writeFileSync(join(engine.home, "later.json"), JSON.stringify(description));
  await expect.poll(listed(page)).toEqual(["tickets 5 operations · 1 warning Ready"]);
  expect(await page.getByRole("list", { name: "Warnings" }).innerText()).toContain("#/nowhere");
});

test("each kind of credential reaches the service, and neither the config nor the page holds it", async () => {
  const { calls, files } = await startTickets();
  const { page, engine } = await openApp(WITH_TICKETS, files);
  await tab(page, "Credentials");
  const cases = [
    ["bearerAuth", { Token: "made-up-token" }, ["Bearer made-up-token"]],
    ["key", { Key: "made-up-key" }, ["made-up-key"]],
    ["login", { "User name": "ada", Password: "made-up-password" }, [basic("ada:made-up-password")]],
    [
      "oauth",
      { "Client id": "app", "Client secret": "made-up-secret" },
      [basic("app:made-up-secret"), "Bearer granted-token"],
    ],
  ] as const;
  for (const [scheme, fields, sent] of cases) {
    await button(page, `Set ${scheme}`).click();
    for (const [label, text] of Object.entries(fields))
      await dialog(page).getByLabel(label, { exact: true }).fill(text);
    if (scheme === "oauth") await audit(page, "a credential's dialog", false);
    await confirm(page, "Set");
    await button(page, `Replace ${scheme}`).waitFor();
    await engine.cli("run", "tickets.who_am_i()");
    expect(calls.splice(0).map(({ credential }) => credential)).toEqual(sent);
    expect(engine.readConfig()).toContain(`\${keyring:tickets_${scheme}}`);
    expect(engine.readConfig() + (await page.content())).not.toContain("made-up");
    await button(page, `Remove ${scheme}`).click();
    await confirm(page, "Remove");
    await button(page, `Set ${scheme}`).waitFor();
    expect(engine.readConfig()).toBe(WITH_TICKETS);
  }
  await audit(page, "the credentials", false);
});

test("a secret that the config names is filled, replaced, and kept through an edit", async () => {
  const { calls, files } = await startTickets();
  const { page, engine } = await openApp(`${WITH_TICKETS}    auth: {key: "\${keyring:DESK}"}\n`, files);
  await tab(page, "Credentials");
  for (const [verb, key] of [
    ["Set", "first-key"],
    ["Replace", "second-key"],
  ] as const) {
    await button(page, `${verb} key`).click();
    await dialog(page).getByLabel("Key", { exact: true }).fill(key);
    await confirm(page, verb);
    await engine.cli("run", "tickets.who_am_i()");
    expect(calls.pop()?.credential).toBe(key);
  }
  await button(page, "Edit").click();
  await box(page, "Timeout").fill("5");
  await press(page, "Mod+s");
  await expect.poll(engine.readConfig).toMatch(/keyring:DESK[\s\S]*timeout: 5/);
});

test("a workflow is listed with its steps, and runs from the Console", async () => {
  const { calls, files } = await startTickets();
  const flows = JSON.stringify(describeWorkflow(MARKUP));
  const { page } = await openApp(WITH_TICKETS, { ...files, "flows.json": flows });
  await button(page, "Edit").click();
  await box(page, "Workflows").fill("flows.json");
  await press(page, "Mod+s");
  await tab(page, "Workflows");
  expect(await region(page, "Workflows").innerText()).toMatch(/status \(required\)\s+Steps\s+find → close/);
  await audit(page, "the workflows");
  await button(page, "Open in Console: closeFirst").click();
  const code = await box(page, "Python code").innerText();
  await write(box(page, "Python code"), code.replace('""', '"open"'));
  await press(page, "Mod+Enter");
  expect(await value(page)).toContain('"closed": 7');
  expect(calls.map(({ line }) => line)).toEqual(["GET /tickets?status=open", "PUT /tickets/7"]);
});

test("an ocli config is previewed, and then imported", async () => {
  const { files } = await startTickets();
  const ocli = {
    sources: { desk: { type: "openapi", uri: "./tickets.json" } },
    services: { tickets: { source: "desk" }, [MARKUP]: { source: "gone" } },
    curation: { toolSets: { reading: { allow: ["tickets:list*"] } } },
    agents: { profiles: { support: { mode: "curated", toolSet: "reading" } } },
  };
  const { page, engine } = await openApp("servers: {}\n", { ...files, ".cli.json": JSON.stringify(ocli) });
  await command(page, "import an ocli");
  await box(page, "File").fill("~/none.json");
  expect(await dialog(page).getByRole("alert").innerText()).toContain("none.json");
  await box(page, "File").fill("~/.cli.json");
  const added = page.getByRole("list", { name: "Adds" }).getByRole("listitem");
  await expect.poll(() => texts(added)).toEqual(["services.tickets", "profiles.support"]);
  await audit(page, "an ocli import");
  expect(engine.readConfig()).toBe("servers: {}\n");
  await confirm(page, "Import");
  await expect.poll(listed(page)).toEqual(["tickets 5 operations Ready"]);
  await goTo(page, "Profiles");
  expect(await box(page, "Allowed tools").inputValue()).toBe("tickets:list*");
});
