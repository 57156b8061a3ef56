import { useCallback, useState } from 'react'
import { Checkout } from './Checkout.js'
import { fetchCourses, fetchWallet, type Course, type Session, type Wallet } from './session.js'

const FEATURED = 'go-basics'

export function Shop({ session, initial }: { session: Session; initial: { courses: Course[]; wallet: Wallet } }) {
  const [{ courses, wallet }, setStock] = useState(initial)
  const [chosen, setChosen] = useState(new URLSearchParams(location.search).get('course'))
  const course = courses.find(({ id }) => id === chosen) ?? courses.find(({ id }) => id === FEATURED)

  const refresh = useCallback(() => {
    // Seats and a balance that are out of date do no harm, since the server decides.
    Promise.all([fetchCourses(), fetchWallet(session)]).then(([courses, wallet]) => setStock({ courses, wallet }), () => {})
  }, [session])

  function choose(id: string) {
    // A reload must come back to the course that is being paid for.
    history.replaceState(null, '', `?${new URLSearchParams({ course: id })}`)
    setChosen(id)
  }

  return (
    <>
      <div className="card">
        <fieldset className="options courses">
          <legend>Course</legend>
          {courses.map((each) => (
            <label key={each.id} className="choice">
              <input type="radio" name="course" checked={each === course} onChange={() => choose(each.id)} />
              <span>{each.title} <small>{termsOf(each)}</small></span>
            </label>
          ))}
        </fieldset>
        <p className="muted">Your account number is <code data-testid="account">{wallet.account}</code>.</p>
      </div>
      {course && <Checkout key={course.id} course={course} courses={courses} session={session} balance={wallet.amount_display} onOrder={refresh} />}
    </>
  )
}

function termsOf({ current_price_display: price, seats_left, includes, access_days, repurchase }: Course): string {
  if (seats_left !== null) return `${price} · ${seats_left}\u00a0left`
  if (includes.length > 1) return `${price} · ${includes.length}\u00a0courses`
  if (access_days) return `${price} · ${access_days}\u00a0days`
  return repurchase === 'once' ? `${price} · sold\u00a0once` : price
}
