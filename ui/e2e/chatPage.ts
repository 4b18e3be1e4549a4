/** What a user does in the Chat view. */

import type { Page } from "playwright-core";
import { openPage, startEngine } from "./harness";
import { box, button, goTo, region } from "./page";
import { startModel } from "./scriptedModel";

export const messages = (page: Page) => region(page, "Messages");
export const said = (page: Page, text: string) => messages(page).getByText(text, { exact: true });
export const calls = (page: Page) => messages(page).getByRole("button", { name: /^tool call:/ });
export const checkbox = (page: Page, name: string) => page.getByRole("checkbox", { name, exact: true });

export async function say(page: Page, text: string): Promise<void> {
  await box(page, "Message").fill(text);
  await button(page, "Send").click();
}

/** Waits for a reply to end with this text. */
export async function answered(page: Page, text: string): Promise<void> {
  await said(page, text).waitFor();
  await button(page, "Retry").waitFor();
}

interface Setup {
  config?: string;
  /** More keys of `chat`. */
  chat?: object;
  files?: Record<string, string>;
  variables?: Record<string, string>;
}

/** Opens a new chat with the one model of a scripted provider, `local`. */
export async function openChat({ config = "", chat, files, variables }: Setup = {}) {
  const model = await startModel();
  const section = JSON.stringify({ providers: { local: { base_url: model.url } }, ...chat });
  const engine = await startEngine(`${config}\nchat: ${section}\n`, files, variables);
  const page = await openPage(engine.url);
  await goTo(page, "Chat");
  await button(page, "local · small").waitFor();
  return { page, engine, model };
}
