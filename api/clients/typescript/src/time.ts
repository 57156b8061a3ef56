/** An instant such as `access_until`, in the device's zone. The hour is shown, since the business's day may end at another. */
export function formatTime(time: string, locale = 'en-GB'): string {
  return new Date(time).toLocaleString(locale, { dateStyle: 'long', timeStyle: 'short' })
}
