import { formatTime } from '@sekali/client'
import type { Access, Course } from './session.js'

interface Props {
  course: Course
  courses: Course[]
  access: Record<string, Access>
}

/** What a bundle or a timed course gives, and what of it is open now. */
export function Contents({ course, courses, access }: Props) {
  const bundle = course.includes.length > 0
  if (!bundle && !course.access_days) return null
  return (
    <div className="contents">
      {bundle && <h2>Includes</h2>}
      <ul>
        {(bundle ? course.includes : [course.id]).map((id) => {
          // A part that is not listed has only its id to show.
          const part = courses.find((each) => each.id === id)
          const days = course.access_days ?? part?.access_days
          const { access: open, access_until: until } = access[id] ?? {}
          return (
            <li key={id}>
              <span>{bundle ? (part?.title ?? id) : 'Access'} <small>{days ? `${days} days` : part && 'for ever'}</small></span>
              {open && <strong>{until ? `Open until ${formatTime(until)}` : 'Open'}</strong>}
              {!open && part?.seats_left === 0 && <strong className="full">Full</strong>}
            </li>
          )
        })}
      </ul>
    </div>
  )
}
