// A tutorial, for its tutor: a timed plan, and each question with its working and its wrong answers.

#import "tutorial.typ": *
#show: tutorial.with(size: 10pt)

#if words.late != "" { aside(strong(words.late)) }

#heading(level: 2, words.plan)
#ruled(
  (auto, auto, 1fr, auto),
  table.header(strong(words.minutes), table.cell(colspan: 2, strong(words.doing)), strong(words.answer)),
  ..content.plan.flatten(),
)
#words.short

#heading(level: 2, words.key)
#content.questions.map(worked).join()

#block(breakable: false, above: 0.8cm, {
  heading(level: 2, words.discussion)
  marked-up(content.discussion.text)
  block(width: 100%, inset: 8pt, fill: luma(243))[*#words.aim* #parbreak() #marked-up(content.discussion.aim)]
})
