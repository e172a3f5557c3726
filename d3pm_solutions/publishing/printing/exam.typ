// What the papers and the keys share.

#import "questions.typ": *
#let exam = content

#let footer(version, right) = text(9pt, fill: luma(70))[
  #exam.title · #words.version #version.version · #version.code #h(1fr) #right
]
