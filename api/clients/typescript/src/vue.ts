import { computed, onMounted, onScopeDispose, reactive, readonly, ref, shallowRef, watch, type Ref } from 'vue'
import { Keys } from './keys.js'
import { isTransient, MAX_ATTEMPTS, retryDelayMs } from './retry.js'
import { attempt, type Answer, type InertiaForm, type Problem } from './vue-attempt.js'
import { Doubt, type SavedRequest } from './vue-doubt.js'
import { same, savableFields, type Fields } from './vue-fields.js'

export type SubmitStatus = 'idle' | 'sending' | 'retrying' | 'succeeded' | 'invalid' | 'declined' | 'refused' | 'reused' | 'unknown'

export interface IdempotentSubmitOptions {
  /** Keys are kept apart by user, because people share browsers. */
  userId: string
  /** Forms with one name share one key, across reloads and tabs. */
  name: string
  storage?: ConstructorParameters<typeof Keys>[1]
  /** Called before each attempt, so that a retry can carry a fresh token. */
  headers?: () => Record<string, string> | Promise<Record<string, string>>
  /** Fields that must not be saved on the device, besides files and those named like a password, a PIN or a card. */
  omit?: string[]
  preserveScroll?: boolean
  /** The limit on one attempt. */
  timeoutMs?: number
}

const DEFAULT_TIMEOUT_MS = 30_000

const NOTICES: Partial<Record<SubmitStatus, string>> = {
  retrying: 'Still working on it. This will not be done twice.',
  unknown: 'Your last request may have gone through. Send the same details again to find out: it will not be done twice.',
  reused: 'Your earlier request was already processed, so this one was not. Check its result before you start another.',
}
const NOT_SENT = 'Nothing was sent. Check your connection, and try again.'

// These speak of the fields as they were sent, so an edit ends them.
const ENDED_BY_EDIT: SubmitStatus[] = ['succeeded', 'invalid', 'declined', 'refused']

/** Posts a form from Inertia's `useForm` or `useHttp` so that one intent has at most one effect. */
export function useIdempotentSubmit<Data extends object = Fields>(form: InertiaForm & { data(): Data }, options: IdempotentSubmitOptions) {
  const { name, preserveScroll, timeoutMs = DEFAULT_TIMEOUT_MS } = options
  const keys = new Keys(options.userId, options.storage)
  const doubt = new Doubt(keys, name)
  const status = ref<SubmitStatus>('idle')
  const problem = shallowRef<Problem>()
  const error = shallowRef<unknown>()
  const details = shallowRef<Fields>()
  const busy = computed(() => status.value === 'sending' || status.value === 'retrying')
  const fields = () => savableFields(form.data(), options.omit)
  let seen = fields()
  let disposed = false

  function show(next: SubmitStatus, about?: SavedRequest): SubmitStatus {
    seen = fields()
    problem.value = error.value = undefined
    details.value = (next === 'unknown' ? doubt.request : about)?.fields
    return (status.value = next)
  }

  async function send(key: string, request: SavedRequest): Promise<Answer> {
    const confirmed = JSON.stringify(form.data())
    for (let n = 0; ; n++) {
      const headers = await within(timeoutMs, options.headers?.())
      await doubt.save(key, request)
      // Inertia sends the fields as they now stand, and nobody has confirmed an edit.
      if (disposed || JSON.stringify(form.data()) !== confirmed) return { kind: 'stopped' }
      const answer = await attempt(form, { url: request.url, key, headers, preserveScroll, timeoutMs })
      const refusal = answer.kind === 'error' ? answer : undefined
      const transient = refusal ? isTransient(refusal.status, refusal.problem?.code) : answer.kind === 'lost'
      if (!transient) return answer
      doubt.hold(key, request)
      if (n + 1 >= MAX_ATTEMPTS) return { kind: 'lost' }
      status.value = 'retrying'
      await new Promise((wake) => setTimeout(wake, retryDelayMs(n, refusal?.retryAfter)))
    }
  }

  async function settle(key: string, request: SavedRequest, outcome: SubmitStatus, earlier?: SavedRequest) {
    if (outcome === 'unknown') return
    if (outcome === 'succeeded' || outcome === 'declined') await keys.drop(name, key)
    // Validation errors speak only for their own details, and a 401 says nothing of an earlier attempt.
    if (outcome === 'invalid' && request.mixed) doubt.hold(key, earlier)
    else if (outcome !== 'refused' || !doubt.key) return doubt.clear(key)
    await doubt.save(key, doubt.request)
  }

  async function run(url: string, afterReload: boolean): Promise<SubmitStatus> {
    // After `reused`, only a reset may start another intent: a second click must not.
    if (busy.value || status.value === 'reused') return status.value
    const request: SavedRequest = { url, fields: fields(), whole: false }
    show('sending', request)
    form.clearErrors()
    try {
      const key = doubt.key ?? (await keys.take(name))
      await doubt.load(key)
      request.fields = fields()
      request.whole = same(request.fields, form.data())
      request.mixed = !doubt.isAnsweredBy(request)
      const earlier = doubt.request
      const answer = await send(key, request)
      const outcome = outcomeOf(answer)
      if (outcome === 'unknown') doubt.hold(key, request)
      // Once only, or a backend that always answers so would reload the page for ever.
      if (answer.kind === 'reloading' && !afterReload) doubt.noteReload()
      // A key that cannot be dropped is harmless: it replays its outcome.
      await settle(key, request, outcome, earlier).catch(() => {})
      show(outcome, request)
      if (answer.kind === 'error') problem.value = answer.problem
      return outcome
    } catch (cause) {
      show(doubt.key ? 'unknown' : 'refused', request)
      error.value = cause
      throw cause
    }
  }

  /** Resolves to the final status. While busy it sends nothing, because a second visit would interrupt the first. */
  const submit = (url: string) => run(url, false)

  /** Puts the details of the request in doubt back into the form, and submits them. Without any it does nothing. */
  async function resume(): Promise<SubmitStatus> {
    if (busy.value || !doubt.request) return status.value
    refill(doubt.request)
    return submit(doubt.request.url)
  }

  function refill(request: SavedRequest) {
    // A field that the form has lost since might now be the name of anything.
    for (const field of Object.keys(form.data())) {
      if (field in request.fields) Object.assign(form, { [field]: JSON.parse(JSON.stringify(request.fields[field])) })
    }
  }

  /** Empties the form and renews the key. While an outcome is unknown it does neither, and resolves to false. */
  async function reset(): Promise<boolean> {
    const key = await keys.peek(name)
    await doubt.load(key)
    if (busy.value) return false
    if (doubt.key) {
      show('unknown')
      return false
    }
    form.reset()
    form.clearErrors()
    if (key) await keys.drop(name, key)
    if (!busy.value) show('idle')
    return true
  }

  watch(fields, (now) => {
    const before = seen
    seen = now
    if (busy.value || same(now, before)) return
    // An error that is named after no field, as a transform can cause, may be about any of them.
    const stale = Object.keys(form.errors ?? {}).filter((field) => !(field in now) || !same(now[field], before[field]))
    if (stale.length) form.clearErrors(...(stale as never[]))
    if (ENDED_BY_EDIT.includes(status.value)) show(doubt.key ? 'unknown' : 'idle')
  })

  onMounted(async () => {
    const untouched = fields()
    await doubt.load(await keys.peek(name))
    const reloaded = doubt.takeReload()
    if (!doubt.key || status.value !== 'idle') return
    show('unknown')
    if (!doubt.request || !same(fields(), untouched)) return
    refill(doubt.request)
    // The server has answered this request, so sending it again only fetches that answer.
    if (reloaded && doubt.request.whole) await run(doubt.request.url, true)
  })
  onScopeDispose(() => (disposed = true))

  const notice = computed(() => NOTICES[status.value] ?? problem.value?.detail ?? (status.value === 'refused' ? NOT_SENT : undefined))
  return readonly(reactive({ status, busy, notice, problem, error, details: details as Ref<Partial<Data> | undefined>, submit, resume, reset }))
}

function within<T>(ms: number, work: T | Promise<T>): Promise<T> {
  let timer: ReturnType<typeof setTimeout>
  const limit = new Promise<never>((_, reject) => (timer = setTimeout(() => reject(new Error('The headers did not come in time.')), ms)))
  return Promise.race([work, limit]).finally(() => clearTimeout(timer))
}

function outcomeOf(answer: Answer): SubmitStatus {
  if (answer.kind === 'success') return 'succeeded'
  // useHttp keeps only the `errors` of a 422, where a reused key shows as a field.
  if (answer.kind === 'invalid') return 'idempotency_key' in answer.errors ? 'reused' : 'invalid'
  // An error that is not Sekali's, such as a proxy's page, proves nothing.
  if (answer.kind !== 'error' || !answer.problem) return 'unknown'
  if (answer.problem.code === 'idempotency_key_reused') return 'reused'
  return answer.problem.retry === 'new_key' ? 'declined' : 'refused'
}
