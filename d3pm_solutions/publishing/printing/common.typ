// What every document shares: its type, and the functions that markup.py writes calls of.

#let content = json(bytes(sys.inputs.content))
#let words = content.words
#let chinese = ("Noto Serif CJK TC", "Noto Sans CJK TC", "PingFang TC", "Microsoft JhengHei")
#let fixed-width = ("DejaVu Sans Mono", ..chinese)
#let rule = 0.6pt + luma(90)
#let blue = rgb("#005a94")

#let aside(body) = block(width: 100%, inset: (left: 11pt, y: 4pt), stroke: (left: 1.5pt + blue.lighten(55%)), body)
#let beside(..size, body) = box(baseline: top, inset: (right: 9pt, bottom: 3pt), box(..size, body))
#let picture(path, alt, width) = {
  if width == auto { align(center, image(path, alt: alt, width: 88%)) } else {
    box(image(path, alt: alt, width: calc.min(width, 460pt)))
  }
}
#let ruled(columns, ..cells) = align(center, block(breakable: cells.pos().len() > 36, {
  set text(size: 0.93em)
  set par(justify: false)
  let lines = (_, y) => if y == 0 { (top: rule, bottom: rule) } else { (bottom: 0.3pt + luma(190)) }
  table(columns: columns, align: left + horizon, stroke: lines, inset: (x: 6pt, y: 4.5pt), ..cells)
}))
#let grid-of-the-kit(columns, ..cells) = block(above: 4pt, below: 4pt, breakable: false, {
  table(columns: columns, stroke: none, gutter: 1pt, inset: (x: 2pt, y: 2.5pt), ..cells)
})

#let output(body) = block(width: 100%, breakable: false, above: 1.1em, below: 1.2em, inset: (left: 10pt), {
  set par(justify: false, leading: 0.55em)
  set text(8.4pt)
  set raw(theme: none)
  body
})
#let practice(body) = block(width: 100%, breakable: false, inset: 9pt, fill: blue.lighten(93%), {
  set par(spacing: 0.75em)
  body
})

#let marked-up(source) = eval(source, mode: "markup", scope: (
  aside: aside, beside: beside, picture: picture, ruled: ruled, grid-of-the-kit: grid-of-the-kit, fixed-width: fixed-width,
  output: output, practice: practice,
))

#let style(size: 11pt, body) = {
  set document(title: content.title)
  set page(paper: content.paper, margin: (x: 2.1cm, top: 2cm, bottom: 2.2cm))
  set text(font: ("Libertinus Serif", ..chinese), size: size, lang: content.language, region: content.region)
  set par(leading: 0.7em, spacing: 0.9em)
  set math.mat(column-gap: 0.9em)
  set math.equation(alt: "…") // for the inside of a boxed formula, which its outside describes
  set table(stroke: rule, inset: 6pt)
  show math.equation: set text(font: ("New Computer Modern Math", ..chinese))
  show regex("[★☆]"): set text(font: fixed-width, style: "normal") // one font has both
  show raw: set text(font: fixed-width, size: 1.02em)
  show raw.where(block: true): block.with(width: 100%, inset: (x: 9pt, y: 6pt), stroke: (left: 1.5pt + luma(150)))
  body
}
