// A tutorial, for students: the questions, each with room to work in.

#import "tutorial.typ": *
#show: tutorial

#words.opening

#if content.formulas.len() > 0 {
  block(width: 100%, inset: 9pt, fill: luma(243), {
    set text(9.5pt)
    show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
    strong(words.formulas)
    list(spacing: 0.7em, ..content.formulas.map(marked-up))
  })
}

#for question in content.questions {
  block(breakable: false, width: 100%, above: 0.55cm, {
    asked(question)
    v((number: 0.45cm, choice: 0.25cm, open: 0.65cm).at(question.form) * question.minutes)
    line(length: 100%, stroke: 0.3pt + luma(170))
  })
}

#block(breakable: false, above: 0.55cm, {
  heading(level: 2, words.discussion)
  marked-up(content.discussion.text)
})
