<script setup lang="ts">
import { router, useForm, useHttp } from '@inertiajs/vue3'
import { formatAmount } from '@sekali/client'
import { useIdempotentSubmit } from '@sekali/client/vue'
import { computed } from 'vue'
import { doubleClickIsOn } from '../panel.js'

const props = defineProps<{ via: 'useForm' | 'useHttp'; userId: string; recipient: string }>()

// Whole rupiah, with or without the dots that group thousands: 50000 or 50.000.
const RUPIAH = String.raw`\d{1,10}|\d{1,3}(\.\d{3}){1,3}`
const toCents = (rupiah: string) => Number(rupiah.replaceAll('.', '')) * 100

const direct = props.via === 'useHttp'
const fields = { recipient_account: props.recipient, rupiah: '', notes: '' }
const form = direct ? useHttp(fields) : useForm(fields)
form.transform(({ rupiah, ...rest }) => ({ ...rest, amount_cents: toCents(rupiah) }))

const transfer = useIdempotentSubmit(form, {
  userId: props.userId,
  name: 'transfer-form',
  preserveScroll: true,
  headers: direct ? authorization : undefined,
})

const errors = computed<Record<string, string | undefined>>(() => form.errors)
const amount = computed(() => (new RegExp(`^(${RUPIAH})$`).test(form.rupiah) ? formatAmount(toCents(form.rupiah)) : ''))
const failed = computed(() => transfer.status === 'declined' || transfer.status === 'refused')

async function authorization() {
  const session = (await (await fetch('/demo/session')).json()) as { token: string }
  return { Authorization: `Bearer ${session.token}` }
}

async function send() {
  const status = await transfer.submit(direct ? '/api/transfers' : '/transfer')
  // Only a visit that succeeds brings the new balance with it.
  if (status === 'reused' || (direct && status === 'succeeded')) router.reload()
}

function onSubmit() {
  void send()
  if (doubleClickIsOn()) void send()
}
</script>

<template>
  <form :data-status="transfer.status" @submit.prevent="onSubmit">
    <fieldset :disabled="transfer.busy">
      <label class="field">
        Recipient account
        <input v-model="form.recipient_account" required autocomplete="off" :aria-invalid="!!errors.recipient_account" />
        <span v-if="errors.recipient_account" class="error" role="alert">{{ errors.recipient_account }}</span>
      </label>
      <label class="field">
        Amount in rupiah
        <input v-model.trim="form.rupiah" required inputmode="numeric" placeholder="50.000" title="Whole rupiah, such as 50.000" :pattern="RUPIAH" :aria-invalid="!!errors.amount_cents" />
        <span v-if="errors.amount_cents" class="error" role="alert">{{ errors.amount_cents }}</span>
      </label>
      <label class="field">
        Notes (optional)
        <input v-model="form.notes" maxlength="250" :aria-invalid="!!errors.notes" />
        <span v-if="errors.notes" class="error" role="alert">{{ errors.notes }}</span>
      </label>
      <slot />
      <div class="actions">
        <button type="submit" :disabled="transfer.status === 'reused'">{{ transfer.busy ? 'Sending…' : `Send ${amount}` }}</button>
        <button type="button" class="secondary" @click="transfer.reset()">Start over</button>
      </div>
    </fieldset>
    <div role="status">
      <p v-if="transfer.status === 'succeeded'" class="success">Transfer sent.</p>
      <p v-else-if="transfer.notice" :class="failed ? 'error' : 'notice'">{{ transfer.notice }}</p>
    </div>
  </form>
</template>

<style scoped>
fieldset, .actions { margin: 0; }
[role='status'] p { margin: 1rem 0 0; }
</style>
