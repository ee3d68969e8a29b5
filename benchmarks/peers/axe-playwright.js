// Runs @axe-core/playwright as its README shows, a fresh context for each job. Usage: node axe-playwright.js PLAN.json
// A job is {url}, or {url, selector, after} to put a fix in first. With `floor`, only axe.run itself is timed.

import { readFileSync } from "node:fs";
import { AxeBuilder } from "@axe-core/playwright";
import axe from "axe-core";
import { chromium } from "playwright-core";

const { jobs, lanes, executablePath, args, floor } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const browser = await chromium.launch({ executablePath, args });
const results = [];

async function timeInsideAxe(page) {
  await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const started = performance.now();
    await window.axe.run({ iframes: false });
    return { seconds: (performance.now() - started) / 1000 };
  });
}

async function run({ url, selector, after }) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 } });
  const page = await context.newPage();
  await page.goto(url);
  if (selector) await page.evaluate(([where, html]) => (document.querySelector(where).outerHTML = html), [selector, after]);
  const count = ({ violations }) => ({ findings: violations.reduce((sum, rule) => sum + rule.nodes.length, 0) });
  results.push({ url, ...(floor ? await timeInsideAxe(page) : count(await new AxeBuilder({ page }).analyze())) });
  await context.close();
}

await Promise.all(Array.from({ length: lanes }, async () => {
  while (jobs.length) await run(jobs.shift());
}));
await browser.close();
console.log(JSON.stringify(results));
