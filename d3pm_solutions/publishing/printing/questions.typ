// A question of the bank, as an exam and a tutorial both print it.

#import "common.typ": *

#let asked(question) = {
  block(sticky: true, below: 0.8em)[*#question.title* #h(1fr) #question.worth]
  {
    show math.equation.where(block: false): box // which no line break cuts
    marked-up(question.text)
  }
  if question.options.len() > 0 {
    let cells = question.options.map(((letter, option)) => (strong(letter + "."), marked-up(option)))
    pad(left: 0.8em, grid(columns: (1.8em, 1fr), row-gutter: 0.85em, ..cells.flatten()))
  }
}

#let worked(question) = block(breakable: false, width: 100%, above: 0.6cm, {
  asked(question)
  block(width: 100%, inset: 8pt, fill: luma(243), {
    if question.answer != "" [*#words.answer #h(0.6em) #question.answer*#parbreak()]
    marked-up(question.working)
    if question.rubric.len() > 0 {
      block(emph(words.rubric))
      list(marker: box(width: 0.7em, height: 0.7em, stroke: rule), ..question.rubric.map(marked-up))
    }
  })
  if question.wrong.len() > 0 {
    set text(9pt)
    let cells = question.wrong.map(((answer, told)) => (strong(answer), marked-up(told)))
    pad(left: 8pt, {
      emph(words.wrong)
      grid(columns: (auto, 1fr), column-gutter: 1em, row-gutter: 0.7em, ..cells.flatten())
    })
  }
})
