// The usual limit on a double click.
const HOLD_MS = 500

let timer: ReturnType<typeof setTimeout> | undefined

/**
 * Makes the page ignore fingers and the mouse until neither has pressed for
 * half a second. Call it when controls change, or the second half of a double
 * tap lands on whatever has taken the place of the first one's button.
 */
export function holdPresses(): void {
  if (typeof document === 'undefined') return
  clearTimeout(timer)
  timer = setTimeout(release, HOLD_MS)
  document.body.style.pointerEvents = 'none'
  document.addEventListener('mousedown', ignore, true)
}

// A tap ends in a mousedown too, whose default is to take the focus away.
function ignore(event: Event): void {
  event.preventDefault()
  holdPresses()
}

function release(): void {
  document.body.style.pointerEvents = ''
  document.removeEventListener('mousedown', ignore, true)
}
