// Fills in the order form as a person would. Usage: node check.mjs PROGRAM
import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { start, withBrowser } from './chromium.mjs';

const scratch = await mkdtemp(join(tmpdir(), 'orders-'));
const [service, url] = await start(
  process.argv[2], ['--port', '0', '--sqlite', join(scratch, 'orders.db')], /^(http:.*)/);

const orders = async () => (await (await fetch(`${url}/orders`)).json()).orders;
const openForm = (browser) => browser.post('/url', { url: `${url}/orders/new` });
const textOf = (browser, selector) => browser.run((s) => document.querySelector(s).textContent, selector);
const hasInjectedElement = (browser) => browser.run(() => document.querySelector('b, img, script') !== null);

async function submit(browser, typed) {
  for (const [name, text] of Object.entries(typed)) await browser.type(`[name=${name}]`, text);
  await browser.follow('button');
}

// Returns each field's value, and the text of the element that stands next to it.
const fieldsOf = (browser) => browser.run(() => Object.fromEntries(
  [...document.querySelectorAll('input, textarea')].map(
    (field) => [field.name, [field.value, field.nextElementSibling.textContent]])));

const reference = '"><b>&amp; {0} 100% Ü+';
const note = '\n</textarea><img src=x onerror="alert(1)">\n<script>alert(2)</script>';

async function keepsWhatWasTyped(browser) {
  await openForm(browser);
  await submit(browser, { reference, quantity: '1,5', note });
  assert.deepEqual(await fieldsOf(browser), {
    reference: [reference, ''],
    quantity: ['1,5', 'Quantity must have no comma; write a number like 1234.5'],
    note: [note, ''],
  });
  assert.equal(await hasInjectedElement(browser), false);
  assert.deepEqual(await orders(), []);
}

async function placesOneOrder(browser) {
  const form = await browser.run(() => location.href);
  await submit(browser, { quantity: ' 2 ' });
  const confirmation = await browser.run(() => location.href);
  assert.equal(await textOf(browser, '#reference'), reference);
  assert.equal(await textOf(browser, '#note'), note);
  assert.equal(await hasInjectedElement(browser), false);

  await browser.post('/refresh');
  await browser.post('/url', { url: form });
  await submit(browser, { reference, quantity: '2', note });
  assert.equal(await browser.run(() => location.href), confirmation);

  await browser.post('/back');
  await submit(browser, { reference: 'Changed', quantity: '2' });
  assert.match(await textOf(browser, '#form-error'), /already placed an order/);
  assert.deepEqual((await orders()).map((order) => [order.reference, order.quantity, order.note]),
    [[reference, 2, note]]);

  await browser.follow('a');
  await submit(browser, { reference: 'Second', quantity: '1' });
  assert.deepEqual((await orders()).map((order) => order.note), [null, note]);
}

async function speaksGerman(browser) {
  await openForm(browser);
  assert.equal(await textOf(browser, 'label'), 'Referenz');
  await submit(browser, { reference: ' ', note: 'x'.repeat(201) });
  assert.deepEqual(await fieldsOf(browser), {
    reference: [' ', 'Referenz darf nicht leer sein'],
    quantity: ['', 'Menge fehlt'],
    note: ['x'.repeat(201), 'Notiz darf höchstens 200 Zeichen haben'],
  });

  await submit(browser, { reference: 'Second', quantity: '1', note: '' });
  assert.deepEqual((await fieldsOf(browser)).reference,
    ['Second', 'Referenz gehört zu einer anderen Bestellung']);
  await submit(browser, { reference: 'Dritte' });
  assert.equal(await textOf(browser, 'h1'), 'Bestellung aufgegeben');
  assert.equal((await orders()).length, 3);
}

try {
  await withBrowser('en-US', async (browser) => {
    await keepsWhatWasTyped(browser);
    await placesOneOrder(browser);
  });
  await withBrowser('de-CH', speaksGerman);
} finally {
  service.kill();
  await rm(scratch, { recursive: true });
}
