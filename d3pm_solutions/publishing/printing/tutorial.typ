// What a tutorial's sheet and its key share.

#import "questions.typ": *

#let tutorial(size: 11pt, body) = style(size: size, {
  set page(footer: context text(9pt, fill: luma(70))[#content.title #h(1fr) #counter(page).display()])
  show heading: set text(fill: blue)
  show heading.where(level: 1): set text(19pt)
  show heading.where(level: 2): set block(above: 0.8cm, below: 0.35cm)
  text(fill: luma(70))[#words.course · #content.kind]
  heading(content.subject)
  v(0.15cm)
  body
})
