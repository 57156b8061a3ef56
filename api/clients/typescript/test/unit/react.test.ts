// @vitest-environment happy-dom
import { act, createElement, StrictMode } from 'react'
import { hydrateRoot } from 'react-dom/client'
import { renderToString } from 'react-dom/server'
import { expect, test, vi } from 'vitest'
import type { Sekali } from '../../src/index.js'
import { Keys } from '../../src/keys.js'
import { SekaliProvider, useCheckout } from '../../src/react.js'
import { enrollment, found, tab } from './fakes.js'

vi.stubGlobal('IS_REACT_ACT_ENVIRONMENT', true)

function Buy() {
  const { status, amountDisplay, buy } = useCheckout('go', 25000000)
  return createElement('button', { onClick: () => buy() }, `${status} ${amountDisplay}`)
}

const app = (client: Sekali) => createElement(StrictMode, null, createElement(SekaliProvider, { client }, createElement(Buy)))

async function hydrate(client: Sekali) {
  const page = document.createElement('div')
  page.innerHTML = renderToString(app(client))
  await act(async () => hydrateRoot(page, app(client)))
  return page.querySelector('button')!
}

test('rendering on a server touches neither storage nor the network', () => {
  const storage = { getItem: vi.fn(), setItem: vi.fn(), removeItem: vi.fn() }
  const t = tab([], { storage })
  expect(renderToString(app(t.sekali))).toBe('<button>idle Rp250.000</button>')
  expect(storage.getItem).not.toHaveBeenCalled()
  expect(t.sent).toEqual([])
})

test('a double click under StrictMode sends one request', async () => {
  const t = tab([enrollment('paid')])
  const button = await hydrate(t.sekali)
  await act(async () => {
    button.click()
    button.click()
    await new Promise((resolve) => t.checkout.subscribe(({ status }) => status === 'paid' && resolve(status)))
  })
  expect(button.textContent).toBe('paid Rp250.000')
  expect(t.sent.map(({ body }) => JSON.parse(String(body)))).toEqual([{ course_id: 'go', amount_cents: 25000000 }])
})

test('mounting under StrictMode resumes once', async () => {
  const t = tab([found('paid')])
  await new Keys('learner', t.storage).take('checkout:go')
  const paid = new Promise((resolve) => t.checkout.subscribe(({ status }) => status === 'paid' && resolve(status)))
  const button = await hydrate(t.sekali)
  await act(() => paid)
  expect(button.textContent).toBe('paid Rp250.000')
  expect(t.sent).toHaveLength(1)
})

test('the hook names a missing provider', () => {
  expect(() => renderToString(createElement(Buy))).toThrow(/SekaliProvider/)
})
