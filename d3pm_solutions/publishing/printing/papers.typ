// Every version starts on a fresh sheet: the cover, the formulas on its back, and the questions.

#import "exam.typ": *
#show: style

#let cover(version) = {
  let is-long = version.questions.len() > 25
  v(if is-long { 0cm } else { 1.6cm })
  grid(
    columns: (1fr, auto),
    column-gutter: 1cm,
    stack(spacing: 0.55cm, text(13pt, words.course), text(26pt, weight: "bold", exam.title), text(13pt, words.summary)),
    box(stroke: 1.2pt, inset: 12pt, width: 3.2cm, align(center, stack(
      spacing: 0.4cm, words.version, text(30pt, weight: "bold", version.version),
    ))),
  )
  v(1cm)
  let blank = line(length: 100%, stroke: rule)
  grid(columns: (auto, 1fr), column-gutter: 0.6cm, row-gutter: 1.3cm, align: bottom, words.name, blank, words.number, blank)
  v(0.9cm)
  list(spacing: 0.95em, ..words.rules)
  v(0.7cm)
  let columns = version.questions.map(q => (str(q.number), q.points))
  let total = version.questions.map(q => float(q.points)).sum()
  for row in (..columns, (words.total, str(total))).chunks(14) {
    table(
      columns: (2.1cm,) + (1.04cm,) * row.len(),
      rows: (auto, auto, if is-long { 0.6cm } else { 1cm }),
      align: center + horizon,
      inset: (x: 2pt, y: if is-long { 4pt } else { 6pt }),
      words.question, ..row.map(each => each.at(0)),
      words.marks, ..row.map(each => each.at(1)),
      words.earned,
    )
  }
  pagebreak()
}

#let formula-sheet() = {
  if exam.formulas.len() == 0 { align(center, emph(words.spare)) } else {
    text(14pt, weight: "bold", words.formulas)
    set text(size: if exam.small-formulas { 9.2pt } else { 11pt })
    // A tall fraction pushes the next line away.
    show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
    list(spacing: 0.85em, ..exam.formulas.map(marked-up))
  }
  pagebreak()
}

#let with-room(question, after: none) = block(breakable: false, width: 100%, below: 0.7cm, {
  asked(question)
  let a-minute = (number: 0.95cm, choice: 0.6cm, open: 1.9cm).at(question.form)
  v(calc.min(a-minute * question.minutes, 13cm))
  if question.form != "open" {
    let box = rect(width: if question.form == "number" { 4.2cm } else { 1.6cm }, height: 1.15cm, stroke: 1pt)
    align(right, grid(columns: 2, column-gutter: 0.35cm, align: horizon, question.box, box))
  }
  line(length: 100%, stroke: 0.3pt + luma(170))
  after
})

#for version in exam.versions {
  let last = label("last-" + version.version)
  set page(footer: context {
    let (here, pages) = (counter(page).get().first(), counter(page).at(last).first())
    footer(version, if here <= pages [#here / #pages] else { words.spare })
  })
  counter(page).update(1)
  cover(version)
  formula-sheet()
  for question in version.questions.slice(0, -1) { with-room(question) }
  with-room(version.questions.last(), after: [#align(center, emph(words.end))#last])
  pagebreak(to: "odd", weak: true)
}
