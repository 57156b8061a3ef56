// Each role's work in the console, against one sandbox. What a test uses up, it makes through the API or has for its own width.
import { randomUUID } from 'node:crypto'
import { inflateRawSync } from 'node:zlib'
import type { Locator } from 'playwright-core'
import { afterAll, afterEach, beforeAll, describe, expect, inject, test } from 'vitest'
import { serve } from '../setup.js'
import { openConsole, type Staff } from './console-page.js'

const DEVICES = [
  { width: 360, language: 'id', phone: true, samples: { flagged: 83, erased: 76 } },
  { width: 1280, language: 'en', phone: false, samples: { flagged: 84, erased: 78 } },
] as const
const CARD = { type: 'card', token: 'tok_ok' }

let sandbox: Awaited<ReturnType<typeof serve>>
const printed = (label: string) => new RegExp(`${label}[^:]*:\\s(\\S+)`).exec(sandbox.printed)![1]!
const adminToken = () => printed("Admin's token")

beforeAll(async () => {
  sandbox = await serve(inject('built').program, ['--temporary', '--gateway', 'midtrans'])
}, 200_000)
afterAll(() => sandbox?.stop())

async function api(path: string, body?: object, token = adminToken()) {
  const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json', 'Idempotency-Key': randomUUID() }
  const response = await fetch(`${sandbox.url}/api/${path}`, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) })
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`)
  return response.json()
}

const buy = (method: object) => api('enrollments', { course_id: 'go-basics', amount_cents: 25_000_000, payment_method: method }, printed("Learner's token"))
const makeKey = async (name: string, role: string): Promise<string> => (await api('keys', { name, roles: [role] })).key
const dayInJakarta = (time: string) => new Date(time).toLocaleDateString('sv', { timeZone: 'Asia/Jakarta' })

async function buyWithGoPay() {
  const order = await buy({ type: 'ewallet', wallet: 'gopay' })
  const simulator = /'(\S+)\/\S+\/pay'/.exec(sandbox.printed)![1]
  await fetch(`${simulator}/${order.provider_reference}/pay`, { method: 'POST' })
  await expect.poll(() => api(`enrollments/${order.id}`)).toMatchObject({ payment_status: 'paid' })
  return order
}

/** The simulator has no template in this language, so the message fails for good. */
async function failMessage(template: string) {
  const { id } = await api('notifications', { phone: '081234567890', template, language: 'zu' })
  await expect.poll(() => api(`notifications/${id}`)).toMatchObject({ needs_attention: true })
  return id
}

/** The rows of a workbook, as XML. In a zip file, an entry's data follows its name and an extra field. */
function rowsOf(workbook: Buffer) {
  const name = 'xl/worksheets/sheet1.xml'
  const at = workbook.indexOf(name)
  return inflateRawSync(workbook.subarray(at + name.length + workbook.readUInt16LE(at - 2))).toString().split('<row').slice(1)
}

describe.each(DEVICES)('at $width px in $language', { timeout: 180_000 }, ({ samples, ...device }) => {
  const own = (name: string) => `${name}-${device.width}`
  const task = (text: string) => staff.main.getByRole('listitem').filter({ hasText: text })
  let staff: Staff

  beforeAll(async () => {
    staff = await openConsole(sandbox.url, device)
    return () => staff.page.context().close()
  })
  afterEach(() => expect(staff.faults.splice(0)).toEqual([]))

  async function openPurchase(order: { provider_reference: string }) {
    await staff.search(order.provider_reference)
    await staff.open('Go Basics')
  }

  test('the printed link signs in to Home and its chart, the language switches, and signing out lasts', async () => {
    const { page, main, navigation } = staff
    await page.goto(printed('Console'), { waitUntil: 'commit' })
    await page.waitForURL('/console')
    await staff.inspect()
    const chart = main.getByRole('img', { name: staff.say('Net sales by day. The summary has the figures.') })
    expect(await chart.locator('rect').evaluateAll((bars) => bars.filter((bar) => bar.getBoundingClientRect().height > 1).length)).toBeGreaterThan(15)

    const english = { home: 'Home', name: 'English' }
    const indonesian = { home: 'Beranda', name: 'Bahasa Indonesia' }
    const [preferred, other] = device.language === 'en' ? [english, indonesian] : [indonesian, english]
    const heading = () => main.getByRole('heading', { level: 1 }).innerText()
    expect(await heading()).toBe(preferred.home)
    for (const { home, name } of [other, preferred]) {
      await staff.showMenu()
      await staff.click(navigation.getByRole('link', { name }))
      await staff.go(() => page.goto('/console'))
      expect(await heading()).toBe(home)
    }

    await staff.showMenu()
    await staff.press('Sign out', navigation)
    await staff.go(() => page.goBack())
    await staff.fill({ 'Key or token': 'not-a-key' })
    await staff.pressRefused('Sign in', 401)
    expect(await staff.refusalOf('Key or token')).not.toBe('')
  })

  describe('support', () => {
    beforeAll(async () => staff.signIn(await makeKey(own('support'), 'support')))

    test('finds a learner by email, and reads a purchase that is for finance to refund', async () => {
      await staff.search('learner87@example.com')
      await staff.open('(learner-87)')
      expect(await staff.main.getByRole('link', { name: 'Go Basics' }).count()).toBe(2)
      const flagged = staff.main.getByRole('row').filter({ has: staff.page.getByText(staff.say('Needs a person')) })
      await staff.click(flagged.getByRole('link', { name: 'Go Basics' }))
      await staff.sees('Money is owed back to the learner')
      await staff.sees('For finance')
      expect(await staff.link('Refund').count()).toBe(0)
    })

    test('works the queue: sends one message again, and resolves another', async () => {
      const [again, hopeless] = [`again_${device.width}`, `hopeless_${device.width}`]
      const ids = await Promise.all([again, hopeless].map(failMessage))
      await staff.menu('Needs a person')
      await staff.follow('Send again', task(again))
      await staff.fill({ Reason: 'The template is approved now' })
      await staff.press('Send again')
      await staff.sees('It is queued to be sent again.')
      await staff.follow('Done')
      expect(await staff.main.innerText()).toContain('The template is approved now')

      await staff.menu('Needs a person')
      await staff.follow('Mark as resolved', task(hopeless))
      await staff.fill({ Reason: 'Told them by phone' })
      await staff.press('Mark as resolved')
      await staff.sees('It is marked as resolved.')
      for (const id of ids) expect(await api(`notifications/${id}`)).toMatchObject({ needs_attention: false })

      await staff.menu('Messages')
      expect(await staff.main.getByRole('link', { name: again }).count()).toBe(2)
    })

    test('rechecks an unpaid order, and cancels it', async () => {
      const order = await buy({ type: 'virtual_account', bank: 'bca' })
      await openPurchase(order)
      await staff.press('Recheck')
      await staff.sees('The provider has been asked. This is where the payment stands now.')
      await staff.sees('Awaiting payment')
      await staff.follow('Cancel the order')
      await staff.press('Cancel the order')
      await staff.sees('Cancelled')
      expect(await api(`enrollments/${order.id}`)).toMatchObject({ payment_status: 'cancelled' })
    })

    test('grants access, extends it and ends it', async () => {
      const learner = own('scholar')
      await staff.menu('Access')
      await staff.follow('Grant access')
      await staff.fill({ "Learner's id": learner, Reason: 'Scholarship' })
      await staff.field('Course').selectOption({ label: 'Study Club' })
      await staff.press('Review')
      await staff.press('Confirm')
      await staff.sees('The learner has access.')
      await staff.follow('See the purchase')
      const purchase = `enrollments/${staff.page.url().split('/').pop()}`
      expect(await api(purchase)).toMatchObject({ learner_id: learner, course_id: 'study-club', access: true })

      await staff.follow('Extend access')
      await staff.fill({ 'Last day of access': '2040-06-30', Reason: 'Was ill' })
      await staff.press('Extend access')
      expect(await staff.main.getByRole('definition').allInnerTexts()).toContainEqual(expect.stringContaining('30 Jun 2040'))
      await staff.follow('Done')

      await staff.follow('End access')
      await staff.fill({ Reason: 'Left the club' })
      await staff.press('End access')
      await staff.sees('The access has ended.')
      expect(await api(purchase)).toMatchObject({ access: false })
    })
  })

  describe('finance', () => {
    beforeAll(async () => staff.signIn(await makeKey(own('finance'), 'finance')))

    test('refunds a part once, through a refusal, a double click, a reload and the back button', async () => {
      const { page } = staff
      // Midtrans refunds no part of a card payment on its first day.
      const order = await buyWithGoPay()
      await openPurchase(order)
      await staff.follow('Refund')
      await staff.fill({ Amount: '300.000', Reason: 'Forgot the voucher' })
      await staff.pressRefused('Review', 422)
      expect(await staff.refusalOf('Amount')).toContain('Rp250.000')
      expect(await staff.field('Reason').inputValue()).toBe('Forgot the voucher')

      await staff.fill({ Amount: 'Rp50.000' })
      await staff.press('Review')
      expect(await staff.fact('Amount')).toBe('Rp50.000')
      expect(await staff.fact('Learner')).toContain('learner-1')
      await staff.sees('The learner keeps their access.')
      for (const act of [() => staff.button('Confirm').dblclick(), () => page.reload(), () => page.goBack()]) {
        await staff.go(act)
        await staff.sees('%s has been refunded.', 'Rp50.000')
      }
      await staff.follow('Done')
      await staff.sees('Partly refunded')
      expect(await api(`enrollments/${order.id}`)).toMatchObject({ refunds: [{ amount_cents: 5_000_000 }], access: true })
    })

    test('resolves a flag from the queue, by keyboard alone', async () => {
      const { keyboard } = staff.page
      async function tabTo(target: Locator) {
        const element = await target.elementHandle()
        const focused = () => element!.evaluate((node) => node.matches(':focus-visible'))
        for (let presses = 0; presses < 60 && !(await focused()); presses++) await keyboard.press('Tab')
        expect(await focused(), `Tab reaches ${target}`).toBe(true)
      }
      async function enter(target: Locator) {
        await tabTo(target)
        await staff.go(() => keyboard.press('Enter'))
      }

      if (device.phone) {
        await tabTo(staff.button('Menu', staff.page.getByRole('banner')))
        await keyboard.press('Enter')
      }
      await enter(staff.link('Needs a person', staff.navigation))
      await tabTo(staff.link('Skip to the content', staff.page.locator('body')))
      await keyboard.press('Enter')
      const flagged = task(`learner${samples.flagged}@example.com`)
      await enter(staff.link('Mark as resolved', flagged))
      await tabTo(staff.field('Reason'))
      await keyboard.type('Agreed')
      await staff.go(() => keyboard.press('Enter'))
      await staff.sees('It is marked as resolved.')
      expect((await api(`enrollments?learner_id=learner-${samples.flagged}`)).data.flatMap((each: { flags?: [] }) => each.flags ?? [])).toEqual([])
    })

    test('records an offline payment', async () => {
      await staff.menu('Purchases')
      await staff.follow('Record an offline payment')
      await staff.fill({ "Learner's id": own('payer'), 'Amount received': '1.400.000', Reference: own('INV') })
      await staff.field('Course').selectOption({ label: 'Certification' })
      await staff.press('Review')
      expect(await staff.fact('But the price is')).toBe('Rp1.500.000')
      await staff.press('Confirm')
      await staff.sees('The payment is recorded, and the learner has access.')
      expect((await api(`enrollments?learner_id=${own('payer')}`)).data).toMatchObject([{ provider: 'offline', amount_cents: 140_000_000, access: true }])
    })

    test('credits a wallet and debits it', async () => {
      const balance = async () => Number((await staff.fact('Balance')).replace(/\D/g, ''))
      await staff.search('learner-81')
      await staff.open(/^\d{4} \d{4} \d{4}$/)
      const before = await balance()
      for (const [form, amount, done] of [
        ['Add to the balance', '50.000', '%s has been added to the balance.'],
        ['Take from the balance', '20.000', '%s has been taken from the balance.'],
      ] as const) {
        await staff.follow(form)
        await staff.fill({ Amount: amount, Reason: 'Correction' })
        await staff.press('Review')
        await staff.press('Confirm')
        await staff.sees(done, `Rp${amount}`)
        await staff.follow('Done')
      }
      expect(await balance()).toBe(before + 30_000)
    })

    test('uploads a statement, watches it finish, and closes its difference', async () => {
      const order = await buy(CARD)
      const day = dayInJakarta(order.paid_at)
      await staff.menu('Statements')
      await staff.follow('Upload a Midtrans export')
      await staff.fill({ From: day, To: day })
      await staff.upload(`Order ID,Amount,Transaction status\n${order.provider_reference},200000,settlement\n`)
      await staff.pressAndWatch('Upload a Midtrans export')
      await staff.follow('The amounts differ')
      expect([await staff.fact('Payment'), await staff.fact('In the records')]).toEqual(['Rp200.000', 'Rp250.000'])
      const difference = `differences/${staff.page.url().split('/').pop()}`
      await staff.follow('Close the difference')
      await staff.fill({ Reason: 'Midtrans mended its export' })
      await staff.press('Close the difference')
      await staff.sees('The difference is closed.')
      await staff.follow('Done')
      expect(await api(difference)).toMatchObject({ status: 'closed' })
    })

    test("reads the month's summary and downloads it", async () => {
      const order = await buy(CARD)
      await staff.menu('Summary')
      const { currencies } = await api(`reports/summary${new URL(staff.page.url()).search}`)
      expect(await staff.fact('Net')).toBe(`Rp${(currencies[0].total.net_cents / 100).toLocaleString('id')}`)
      const csv = await staff.download('Download CSV')
      expect(csv.name).toMatch(/\.csv$/)
      expect(csv.bytes.toString().split(device.language === 'id' ? ';' : ',')).toContain(order.id)
      const workbook = await staff.download('Download for Excel')
      expect(workbook.name).toMatch(/\.xlsx$/)
      expect(rowsOf(workbook.bytes).join()).toContain(order.id)
    })
  })

  describe('the admin', () => {
    beforeAll(() => staff.signIn(adminToken()))

    test('adds a course and edits it', async () => {
      await staff.menu('Courses')
      await staff.follow('New course')
      await staff.fill({ Title: own('Rust'), Id: own('rust'), Price: '300.000' })
      await staff.press('Save')
      await staff.sees('The course is saved.')
      await staff.follow('Edit the course')
      await staff.fill({ Price: 'Rp350.000', Seats: '20' })
      await staff.press('Save')
      expect(await staff.fact('Price')).toBe('Rp350.000')
      expect(await api(`courses/${own('rust')}`)).toMatchObject({ title: own('Rust'), price_cents: 35_000_000, seats: 20, repurchase: 'once' })
    })

    test('issues vouchers and downloads their codes', async () => {
      await staff.menu('Vouchers')
      await staff.follow('Issue vouchers')
      await staff.fill({ 'How many': '12', 'Per cent off': '15', 'Uses of each code': '1' })
      await staff.press('Review')
      await staff.press('Confirm')
      await staff.sees('%s vouchers are issued.', '12')
      const rows = rowsOf((await staff.download('Download the codes')).bytes).slice(1)
      expect(rows).toHaveLength(12)
      const code = />([^<>]+)<\/t>/.exec(rows[0]!)![1]!
      await staff.search(code)
      await staff.open(code)
      expect(await staff.fact('Discount')).toBe('15%')
    })

    test("reads a dry run's errors by row, and imports the mended file", async () => {
      const file = (amount: string, day: string) =>
        `order_id,learner_id,course_id,amount,paid_at\n${own('A')},${own('alumnus')},go-basics,${amount},2024-01-15\n${own('B')},${own('alumnus')},certification,1500000,${day}\n`
      await staff.menu('Imports')
      await staff.follow('Import a file')
      await staff.upload(file('plenty', 'someday'))
      await staff.pressAndWatch('Import a file')
      expect(await staff.main.getByRole('cell', { name: /^\w+ \d \w+$/ }).allInnerTexts()).toEqual([expect.stringMatching(/2\s+amount/), expect.stringMatching(/3\s+paid_at/)])

      await staff.follow('Import a file')
      await staff.field('Import it, which cannot be undone').check()
      await staff.upload(file('250000', '2024-02-20'))
      await staff.pressAndWatch('Import a file')
      await staff.sees('The purchases are imported.')
      expect((await api(`enrollments?learner_id=${own('alumnus')}`)).data).toMatchObject([{ access: true }, { access: true }])
    })

    test('makes a key and revokes it, which ends its session', async () => {
      await staff.menu('Keys')
      await staff.follow('New key')
      await staff.fill({ Name: own('intern') })
      await staff.field('Support').check()
      await staff.press('Make the key')
      const secret = await staff.main.getByRole('code').innerText()

      const intern = await openConsole(sandbox.url, device)
      await intern.signIn(secret)
      await intern.sees('Home')

      await staff.follow('Done')
      await staff.follow('Revoke', staff.main.getByRole('row').filter({ hasText: own('intern') }))
      await staff.press('Revoke')
      await staff.sees('Revoked')
      await expect.poll(async () => (await intern.page.reload())!.url(), { interval: 1000 }).toContain('/console/sign-in')
      expect(intern.faults).toEqual([])
      await intern.page.context().close()
    })

    test("exports a learner's data and erases it", async () => {
      const email = `learner${samples.erased}@example.com`
      await staff.search(email)
      await staff.open(`(learner-${samples.erased})`)
      expect(JSON.parse((await staff.download('Export data')).bytes.toString())).toMatchObject({ emails: [email] })
      await staff.follow('Erase personal data')
      await staff.fill({ Reason: 'They asked' })
      await staff.field('I understand that this cannot be undone').check()
      await staff.press('Erase personal data')
      await staff.sees("The learner's personal data is erased.")
      await staff.search(email)
      await staff.sees('Nothing goes by that name. Type a whole email, learner id, order id, voucher code or wallet account number.')
    })

    test('runs the checks', async () => {
      await staff.menu('Set-up')
      expect(await staff.fact('Midtrans')).toMatch(staff.say('Takes new payments'))
      await staff.press('Run the checks')
      const midtrans = staff.main.getByRole('row').filter({ hasText: /midtrans/i })
      expect(await midtrans.getByRole('cell').allInnerTexts()).toContainEqual(expect.stringMatching(staff.say('Good')))
    })
  })
})

test('the inspection finds planted faults', async () => {
  const { page, faults, inspect } = await openConsole(sandbox.url, DEVICES[0])
  await page.goto('/console/sign-in')
  await page.evaluate(() => {
    const button = document.body.appendChild(document.createElement('button'))
    button.style.width = '500px'
    document.body.appendChild(document.createElement('script')).text = 'document.title = "inline"'
    console.error('planted')
  })
  await inspect()
  const found = [/axe: button-name/, /scrolls sideways/, /^console: .*Content Security Policy/, /^console: planted/]
  await expect.poll(() => faults).toEqual(expect.arrayContaining(found.map((fault) => expect.stringMatching(fault))))
})
