// Drives headless Chromium through ChromeDriver's WebDriver protocol, which needs no npm package.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

// Starts a server, and returns it with the first group of the first line that matches `pattern`.
export async function start(program, args, pattern) {
  const server = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  await once(server, 'spawn');
  for await (const line of createInterface({ input: server.stdout })) {
    const match = line.match(pattern);
    if (!match) continue;
    server.stdout.resume();
    return [server, match[1]];
  }
  throw new Error(`${program} ended before it listened`);
}

async function command(method, url, body) {
  const response = await fetch(url, { method, body: body && JSON.stringify(body) });
  const { value } = await response.json();
  if (!response.ok) throw new Error(value.message);
  return value;
}

class Browser {
  constructor(session) {
    this.session = session;
  }

  post(path, body = {}) {
    return command('POST', this.session + path, body);
  }

  // Runs a function in the page, and returns its result.
  run(script, ...args) {
    return this.post('/execute/sync', { script: `return (${script})(...arguments)`, args });
  }

  async element(selector) {
    const found = await this.post('/element', { using: 'css selector', value: selector });
    return `/element/${Object.values(found)[0]}`;
  }

  async type(selector, text) {
    const element = await this.element(selector);
    await this.post(`${element}/clear`);
    await this.post(`${element}/value`, { text });
  }

  // Clicks, and waits for the next page, which is the first whose root lacks the mark.
  async follow(selector) {
    await this.run(() => document.documentElement.setAttribute('data-left', ''));
    await this.post(`${await this.element(selector)}/click`);
    await this.element('html:not([data-left]) a');
  }
}

// Calls `use` with a new browser whose user prefers `language`.
export async function withBrowser(language, use) {
  const [driver, port] = await start('chromedriver', ['--port=0'], /successfully on port (\d+)/);
  const args = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
    '--disable-background-networking', '--disable-component-update', '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', `--accept-lang=${language}`];
  if (process.getuid?.() === 0) args.push('--no-sandbox');  // Chromium has no sandbox for root.
  try {
    const sessions = `http://127.0.0.1:${port}/session`;
    const { sessionId } = await command('POST', sessions, {
      capabilities: {
        alwaysMatch: { 'goog:chromeOptions': { args }, timeouts: { implicit: 30000, pageLoad: 30000 } },
      },
    });
    const browser = new Browser(`${sessions}/${sessionId}`);
    try {
      await use(browser);
    } finally {
      await command('DELETE', browser.session);
    }
  } finally {
    driver.kill();
  }
}
