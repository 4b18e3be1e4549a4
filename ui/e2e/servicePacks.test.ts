import { expect, test } from "vitest";
import { audit, MARKUP } from "./audit";
import { openApp } from "./harness";
import { button, goTo, press, region, rows, tab, texts, value } from "./page";
import { startTickets, WITH_TICKETS } from "./ticketService";

const SKILLS = {
  toolGuidance: {
    "tickets:listTickets": {
      whenToUse: ["You need an id"],
      avoidWhen: [MARKUP],
      examples: [{ goal: "Find open ones", command: 'desk.list_tickets(status="open")' }],
    },
  },
};

test("a service's pack shows safety, guidance, ids and addresses, and its tools run", async () => {
  const { calls, files } = await startTickets();
  const config = `${WITH_TICKETS}    alias: desk\n    parent: util\n    skills: [skills.json]\n`;
  const { page, engine } = await openApp(config, { ...files, "skills.json": JSON.stringify(SKILLS) });
  await goTo(page, "Packs");
  const tools = page.getByRole("list", { name: "Tools" });
  await expect
    .poll(async () => (await texts(tools.getByRole("listitem"))).sort())
    .toEqual([
      "close_ticket Close a ticket Writes",
      "create_ticket Open a ticket Writes Needs approval",
      "delete_ticket Delete a ticket for good Destructive",
      "list_tickets List the tickets Read-only",
      "who_am_i Say who calls Read-only",
    ]);
  expect((await texts(rows(page, "Packs"))).slice(0, 2)).toEqual(["Your services", "tickets 5"]);
  expect(await region(page, "Pack details").innerText()).toContain("o://util/tickets");

  const details = region(page, "Tool details");
  await tools.getByRole("button", { name: /^list_tickets/ }).click();
  await details.getByText("GET /tickets", { exact: true }).waitFor();
  expect(await texts(region(page, "Guidance").locator("dd"))).toEqual([
    "You need an id",
    MARKUP,
    'Find open ones desk.list_tickets(status="open")',
  ]);
  await audit(page, "a tool with guidance");
  await press(page, "Mod+Enter");
  expect(await value(page)).toContain('"id": 7');

  await rows(page, "Packs").filter({ hasText: "close_ticket" }).click();
  await details.getByText("PUT /tickets/{id}", { exact: true }).waitFor();
  await tab(page, "Schema");
  const facts = (await texts(details.locator("dd"))).slice(2);
  expect(facts).toEqual([
    "tickets:closeTicket",
    "o://util/tickets/close_ticket",
    "PUT /tickets/{id}",
    "Writes Safe to repeat",
  ]);
  await audit(page, "a tool's facts", false);
  for (const name of facts.slice(0, 2)) await engine.cli("run", `ot.call(name="${name}", args={"id": 3})`);
  expect(calls.map(({ line }) => line)).toEqual(["GET /tickets", "PUT /tickets/3", "PUT /tickets/3"]);

  await page.getByRole("switch", { name: "desk.close_ticket" }).click();
  await expect.poll(engine.readConfig).toContain("deny");
  await expect(engine.cli("run", "desk.close_ticket(id=3)")).rejects.toThrow("not allowed");
  await rows(page, "Packs")
    .filter({ has: page.locator("strong:text-is('tickets')") })
    .click();
  await button(page, "Open in Services").click();
  await region(page, "Service details").waitFor();
});

test("a Python pack's log follows what it prints", async () => {
  const { page, engine } = await openApp("tools_dir: [tools/*.py]\n", {
    "tools/mine.py": "def say(text: str):\n    print(text, flush=True)\n",
  });
  await goTo(page, "Packs");
  await tab(page, "Log");
  await region(page, "Log").waitFor();
  for (const text of ["the first line", MARKUP]) {
    await engine.cli("run", `mine.say(text=${JSON.stringify(text)})`);
    await region(page, "Log").getByText(text).waitFor();
  }
  await audit(page, "a Python pack's log");
});
