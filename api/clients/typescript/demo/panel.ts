// The switches and live counts beside both pages. It uses no framework, so that React and Vue can share it.

const POLL_MS = 400
const TIMEOUT_MS = 5000
const DOUBLE_CLICK = 'demo:double-click'

const panel = document.getElementById('panel')!
const effect = panel.dataset.effect === 'transfers' ? 'transfers' : 'charges'

panel.innerHTML = `
  <h2>Make it go wrong</h2>
  <fieldset disabled aria-label="Faults">
    <label class="choice"><input type="checkbox" name="lose_reply">
      <span>Lose the reply <small>Money moves; no answer comes.</small></span></label>
    <label class="choice"><input type="checkbox" name="double_click">
      <span>Double-click <small>Every press counts twice.</small></span></label>
    <label class="choice"><input type="checkbox" name="slow_gateway">
      <span>Slow gateway <small>It takes 3 s. Reload while you wait.</small></span></label>
  </fieldset>
  <h2>What the server saw</h2>
  <dl class="counts">
    <div><dt>Requests sent</dt><dd data-count="requests">0</dd></div>
    <div><dt>Distinct keys</dt><dd data-count="keys">0</dd></div>
    <div><dt>${effect === 'charges' ? 'Charges' : 'Transfers'} made</dt><dd data-count="${effect}">0</dd></div>
  </dl>
  <p class="error" role="alert" hidden>The demo server is not answering.</p>
  <p class="muted">Money is counted where it moves: in the gateway's own journal and in the ledger. Requests and keys cover both pages.</p>`

const switches = panel.querySelector('fieldset')!
const offline = panel.querySelector<HTMLElement>('.error')!
const box = (name: string) => panel.querySelector<HTMLInputElement>(`[name=${name}]`)!

/** Whether the page should act twice on each press. */
export function doubleClickIsOn(): boolean {
  return box('double_click').checked
}

// A poll that overlaps a change may carry the old switches, and must not flip them back.
let changes = 0
let saved = 0
let saving = Promise.resolve()

async function call(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, { ...init, cache: 'no-store', signal: AbortSignal.timeout(TIMEOUT_MS) })
  if (!response.ok) throw new Error(`${path} answered ${response.status}`)
  return response
}

async function save() {
  const body = JSON.stringify({ lose_reply: box('lose_reply').checked, slow_gateway: box('slow_gateway').checked })
  try {
    await call('/demo/switches', { method: 'PUT', headers: { 'Content-Type': 'application/json' }, body })
  } catch {
    offline.hidden = false
  }
  saved++
}

async function poll() {
  const savedBefore = saved
  try {
    const state = await (await call('/demo/state')).json()
    for (const count of panel.querySelectorAll<HTMLElement>('[data-count]')) count.textContent = state[count.dataset.count!]
    if (changes === savedBefore) {
      box('lose_reply').checked = state.lose_reply
      box('slow_gateway').checked = state.slow_gateway
    }
    switches.disabled = false
    offline.hidden = true
  } catch {
    offline.hidden = false
  }
  setTimeout(poll, POLL_MS)
}

box('double_click').checked = sessionStorage.getItem(DOUBLE_CLICK) === 'true'
switches.addEventListener('change', ({ target }) => {
  if (target === box('double_click')) return sessionStorage.setItem(DOUBLE_CLICK, String(doubleClickIsOn()))
  changes++
  saving = saving.then(save)
})
void poll()
