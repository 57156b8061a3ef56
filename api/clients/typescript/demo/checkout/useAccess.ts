import { useEffect, useState } from 'react'
import { fetchAccess, type Access, type Course, type Session } from './session.js'

/** What the learner has of a course and its parts, read again whenever the course is. An order alone cannot say: others may extend it. */
export function useAccess(session: Session, course: Course): Record<string, Access> {
  const [access, setAccess] = useState<Record<string, Access>>({})
  useEffect(() => {
    let wanted = true
    // Without an answer the page offers a plain purchase, which the server refuses if it must.
    fetchAccess(session, [course.id, ...course.includes]).then((found) => wanted && setAccess(found), () => {})
    return () => void (wanted = false)
  }, [session, course])
  return access
}
