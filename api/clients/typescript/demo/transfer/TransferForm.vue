<script setup lang="ts">
import { router, useForm, useHttp } from '@inertiajs/vue3'
import { formatAmount, holdPresses, parseAmount } from '@sekali/client'
import { useIdempotentSubmit } from '@sekali/client/vue'
import { computed, nextTick, ref, useTemplateRef, watch } from 'vue'
import { doubleClickIsOn } from '../panel.js'
import { grouped, outcome, readAmount, type Details } from './words.js'

const props = defineProps<{ via: 'useForm' | 'useHttp'; userId: string; payee: string }>()

const direct = props.via === 'useHttp'
const blank: Details = { recipient_account: '', rupiah: '', notes: '' }
const form = direct ? useHttp(blank) : useForm(blank)
form.transform(({ rupiah, ...rest }) => ({ ...rest, amount_cents: parseAmount(rupiah) }))

const transfer = useIdempotentSubmit<Details>(form, {
  userId: props.userId,
  name: 'transfer-form',
  preserveScroll: true,
  headers: direct ? authorization : undefined,
})

const root = useTemplateRef('root')
const amount = computed(() => readAmount(form.rupiah))
const message = computed(() => outcome(transfer))

// What the page itself found wrong at the last press, until that field is edited.
const unfit = ref<Partial<Details>>({})
watch(() => form.recipient_account, () => delete unfit.value.recipient_account)
watch(() => form.rupiah, () => delete unfit.value.rupiah)

const errors = computed(() => {
  const refused: Record<string, string | undefined> = form.errors
  return {
    recipient: unfit.value.recipient_account ?? refused.recipient_account,
    amount: unfit.value.rupiah ?? refused.amount_cents,
    notes: refused.notes && 'Write the notes as one line of plain text.',
  }
})

async function authorization() {
  const session = (await (await fetch('/demo/session')).json()) as { token: string }
  return { Authorization: `Bearer ${session.token}` }
}

async function focus(selector: string) {
  await nextTick()
  root.value?.querySelector<HTMLElement>(selector)?.focus()
}

// The fields come first in the page, so one at fault is chosen over the message.
const focusResult = () => focus('[aria-invalid=true], [role=status] > p')

watch(
  () => transfer.busy,
  (busy) => {
    holdPresses()
    if (busy) return
    void focusResult()
    // Only a visit that succeeds brings the new balance with it.
    if (transfer.status === 'reused' || (direct && transfer.status === 'succeeded')) router.reload()
  },
)

// A failure is in `transfer.error`, and is shown from there.
const send = () => transfer.submit(direct ? '/api/transfers' : '/transfer').catch(() => {})
const resume = () => transfer.resume().catch(() => {})

function onSubmit() {
  holdPresses()
  const recipient = form.recipient_account.trim() ? undefined : "Enter the recipient's account number."
  unfit.value = { recipient_account: recipient, rupiah: amount.value.error }
  if (recipient || amount.value.error) return dismissSuccess().then(focusResult)
  void send()
  if (doubleClickIsOn()) void send()
}

async function dismissSuccess() {
  if (transfer.status === 'succeeded') await transfer.reset()
}

async function startOver() {
  holdPresses()
  unfit.value = {}
  await ((await transfer.reset()) ? focus('[name=recipient]') : focusResult())
}

function choosePayee() {
  holdPresses()
  form.recipient_account = grouped(props.payee)
  void focus('[name=rupiah]')
}
</script>

<template>
  <form ref="root" :data-status="transfer.status" @submit.prevent="onSubmit">
    <fieldset :disabled="transfer.busy">
      <label class="field">
        Recipient account
        <input v-model="form.recipient_account" name="recipient" inputmode="numeric" maxlength="64" autocomplete="off" :aria-invalid="!!errors.recipient" />
        <span v-if="errors.recipient" class="error" role="alert">{{ errors.recipient }}</span>
      </label>
      <p class="payee">
        <button type="button" @click="choosePayee">Use the demo's payee, {{ grouped(payee) }}</button>
      </p>
      <label class="field">
        Amount in rupiah
        <input v-model="form.rupiah" name="rupiah" inputmode="numeric" autocomplete="off" :aria-invalid="!!errors.amount" />
        <span v-if="errors.amount" class="error" role="alert">{{ errors.amount }}</span>
      </label>
      <label class="field">
        Notes (optional)
        <input v-model="form.notes" name="notes" maxlength="250" autocomplete="off" :aria-invalid="!!errors.notes" />
        <span v-if="errors.notes" class="error" role="alert">{{ errors.notes }}</span>
      </label>
      <slot :locked="transfer.status === 'unknown'" />
      <div class="actions">
        <button type="submit" :disabled="transfer.status === 'reused'">
          {{ transfer.busy ? 'Sending…' : `Send ${amount.cents ? formatAmount(amount.cents) : ''}` }}
        </button>
        <button type="button" class="secondary" :disabled="transfer.status === 'unknown'" @click="startOver">Start over</button>
      </div>
    </fieldset>
    <div role="status">
      <p v-if="message" :class="message.tone" tabindex="-1">{{ message.text }}</p>
    </div>
    <button v-if="transfer.status === 'unknown' && transfer.details" type="button" class="resume" @click="resume">Resume that transfer</button>
  </form>
</template>

<style scoped>
fieldset, .actions { margin: 0; }
.actions { flex-wrap: nowrap; }
.actions [type='submit'] { flex: 1; }
.actions .secondary { flex: none; }
.payee { margin: -0.9rem 0 0.5rem; }
.payee button { padding: 0.5rem 0; border: 0; color: var(--accent); background: none; font-size: 0.85rem; font-weight: 400; text-align: left; text-decoration: underline; }
[role='status'] p { margin: 1rem 0 0; }
.resume { margin-top: 0.75rem; }
</style>
