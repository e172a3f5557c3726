// The reader: a title page, the contents, a chapter for each notebook, the glossary and the references.

#import "common.typ": *
#show: style.with(size: 10.5pt)
#set page(margin: (x: 2.2cm, top: 2.5cm, bottom: 2.2cm))
#set par(justify: true, spacing: 1.15em)
#show link: set text(fill: blue)
#show heading: set text(fill: blue)
#show heading: set par(justify: false)
#show heading.where(level: 1): set text(13pt, fill: luma(70), weight: "regular")
#show heading.where(level: 2): set text(20pt)
#show heading.where(level: 2): set block(above: 0.6em, below: 0.9em)
#show heading.where(level: 3): set text(13pt)
#show heading.where(level: 3): set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 4): set text(11pt)
#show heading.where(level: 4): set block(above: 1.4em, below: 0.8em)
#show raw.where(block: true): set text(7.3pt)
#show raw.where(block: true): set par(justify: false, leading: 0.6em)
#show math.equation.where(block: false): box
// A formula that is wider than the page is made smaller.
#show math.equation.where(block: true): it => layout(room => {
  let width = measure(it).width
  if width > room.width { scale(room.width / width * 100%, reflow: true, box(width: width, it)) } else { it }
})

#page({
  v(5cm)
  show title: set text(36pt, fill: blue)
  title(content.title)
  text(17pt, words.subtitle)
  v(0.3cm)
  line(length: 100%, stroke: 2pt + rgb("#e69f00"))
  v(1fr)
  block(width: 78%, marked-up(words.about))
  v(1.5cm)
})

#set page(footer: context align(center, text(9pt, counter(page).display())))
#{
  show heading: set text(20pt, fill: blue, weight: "bold")
  show outline.entry.where(level: 1): set block(above: 1.6em)
  show outline.entry.where(level: 1): set text(fill: blue, weight: "bold", size: 1.1em)
  show outline.entry.where(level: 2): set block(above: 1.1em)
  show outline.entry.where(level: 2): set text(weight: "bold")
  show link: set text(fill: black)
  outline(title: words.contents, depth: 3, indent: 1.2em)
}

#set page(header: context {
  let chapters = query(heading.where(level: 2))
  let starts-here = chapters.any(each => each.location().page() == here().page())
  let begun = chapters.filter(each => each.location().page() < here().page())
  if not starts-here and begun.len() > 0 { align(right, text(9pt, fill: luma(70), begun.last().body)) }
})
#for (part, chapters) in content.parts {
  for (at, chapter) in chapters.enumerate() {
    pagebreak(weak: true)
    if at == 0 { heading(part) }
    for (cell, markup) in chapter.cells {
      [#metadata(none)#label(chapter.name + "/" + cell)]
      marked-up(markup)
      parbreak()
    }
  }
}

#let page-of(place) = context link(label(place), str(counter(page).at(label(place)).first()))
#let pages(places) = if places.len() > 0 [→~#places.map(page-of).join(", ")]
#let defined(entries) = terms(
  tight: false, spacing: 0.75em, hanging-indent: 1.2em,
  ..entries.map(each => terms.item(marked-up(each.name))[#marked-up(each.text) #pages(each.places)]),
)

#set page(header: none)
#set text(9.5pt)
#show heading.where(level: 1): set text(20pt, fill: blue, weight: "bold")
#show heading.where(level: 2): set text(13pt)
#show heading.where(level: 2): set block(above: 1.5em)
#heading(words.glossary)
#heading(level: 2, words.terms)
#defined(content.terms)
#heading(level: 2, words.notation)
#defined(content.symbols)

#if content.references.len() > 0 {
  pagebreak()
  heading(words.references)
  v(0.4cm)
  set par(justify: false)
  list(marker: none, tight: false, body-indent: 0pt, ..content.references.map(each => [#marked-up(each.text) #pages(each.places)]))
}
