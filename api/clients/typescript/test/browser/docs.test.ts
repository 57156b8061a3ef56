// Runs the examples in Swagger UI as a newcomer would, typing only the printed token and ids from earlier replies.
import { randomUUID } from 'node:crypto'
import type { Page } from 'playwright-core'
import { expect, inject, onTestFinished, test } from 'vitest'
import { visit } from '../harness.js'
import { serve } from '../setup.js'

const { program, assets } = inject('built')
const COMMANDS = { run: ['--temporary', '--no-sales'], demo: ['demo', '--assets', assets] }

interface Choices {
  /** The path's parameter, where it has no example. */
  id?: string
  /** Another Idempotency-Key, where the example's is spent. */
  key?: string
  /** The summary of the example, where there are several. */
  example?: string
  edit?: (body: string) => string
}

async function execute(page: Page, operation: string, status: number, { id, key, example, edit }: Choices = {}) {
  const block = page.locator(`.opblock[id$="-${operation}"]`)
  const toggle = block.locator('.opblock-summary-control')
  await toggle.click()
  // An operation that was tried before is still in that mode.
  await block.locator('.try-out__btn').first().waitFor()
  if (await block.getByRole('button', { name: 'Try it out' }).count()) await block.getByRole('button', { name: 'Try it out' }).click()
  await block.locator('.execute').waitFor()
  if (id) await block.locator('[data-param-in=path] input').fill(id)
  if (key) await block.locator('[data-param-name=Idempotency-Key] input').fill(key)
  if (example) for (const list of await block.locator('.opblock-section .examples-select select').all()) await list.selectOption({ label: example })
  if (edit) await block.locator('textarea').fill(edit(await block.locator('textarea').inputValue()))
  const [response] = await Promise.all([page.waitForResponse(/\/api\//), block.locator('.execute').click()])
  const text = await response.text()
  expect(response.status(), `${operation}: ${text}`).toBe(status)
  await toggle.click()
  return text.startsWith('{') ? JSON.parse(text) : text
}

test.each(Object.entries(COMMANDS))('/docs works as given on make %s', { timeout: 300_000 }, async (_, args) => {
  const server = await serve(program, args)
  onTestFinished(server.stop)
  const printed = (label: string) => new RegExp(`${label}[^:]*:\\s(\\S+)`).exec(server.printed)![1]!
  const { page, context } = await visit(printed('API reference'))
  await page.getByRole('button', { name: 'Authorize', exact: true }).click()
  await page.locator('.modal-ux input').fill(printed("Admin's token"))
  await page.locator('.modal-ux .authorize').click()
  await page.locator('.modal-ux .btn-done').click()
  const run = (operation: string, status = 200, choices?: Choices) => execute(page, operation, status, choices)

  await run('putCourse')
  const sales = [
    await run('enrollLearner', 201),
    await run('enrollLearner', 201, { example: 'By card' }),
    await run('enrollLearner', 201, { example: 'Half price with a voucher' }),
  ]
  expect(sales.map((sale) => sale.amount_display)).toEqual(['Rp250.000', 'Rp250.000', 'Rp125.000'])
  expect(new Set(sales.map((sale) => sale.id)).size).toBe(3)
  expect((await run('listEnrollments')).data).toHaveLength(3)
  expect(await run('getAccess')).toEqual({ access: true })

  const refunds = [
    await run('refundEnrollment', 201, { id: sales[0].id }),
    await run('refundEnrollment', 201, { id: sales[1].id, example: 'A part' }),
    await run('refundEnrollment', 201, { id: sales[2].id, example: 'Money already sent back outside the provider' }),
  ]
  expect(refunds.map((refund) => refund.amount_display)).toEqual(['Rp250.000', 'Rp50.000', 'Rp125.000'])
  const report: string = await run('getMovementsReport')
  expect(report.match(/,(payment|refund),/g)).toHaveLength(6)

  const { code } = await run('issueVoucher', 201)
  expect(await run('withdrawVoucher')).toMatchObject({ code })
  expect(await run('getVoucher')).toMatchObject({ code: 'HEMAT50', withdrawn_at: null })
  await run('issueVouchers', 201)

  const learner = await context.request.get(`${server.url}/api/wallet`, { headers: { Authorization: `Bearer ${printed("Learner's token")}` } })
  const { account } = await learner.json()
  await run('creditWallet', 201, { id: (await run('getWallet')).account })
  await run('createTransfer', 201, { edit: (body) => body.replace(/\d{12}/, account) })

  await run('grantAccess', 201)
  await run('endAccess', 201, { id: sales[1].id })
  await run('sendNotification', 201)

  expect(await run('patchCourse')).toMatchObject({ id: 'go-basics', listed: true })
  expect(await run('recordOfflinePayment', 201)).toMatchObject({ provider: 'offline', amount_display: 'Rp200.000', access: true })
  // Only timed access has an end to move.
  const timed = await run('grantAccess', 201, { id: 'study-club', key: randomUUID() })
  expect((await run('moveAccess', 201, { id: timed.id })).access_until).toMatch(/^2040-06-30/)
  for (const operation of ['getQuote', 'getCourse', 'listCourses', 'listVouchers', 'listWalletEntries', 'listNotifications']) await run(operation)
})
