// For each version: its answers at a glance, and then each question with its working.

#import "exam.typ": *
#show: style.with(size: 10pt)

#for version in exam.versions {
  set page(footer: context footer(version, counter(page).display()))
  heading[#exam.title · #words.key · #words.version #version.version]
  v(0.3cm)
  for row in version.questions.filter(q => q.answer != "").chunks(7) {
    table(
      columns: (1fr,) * 7,
      align: center,
      inset: (x: 2pt, y: 5pt),
      ..row.map(q => [#text(8pt, fill: luma(70))[#q.title] \ *#q.answer*]),
      ..(table.cell(stroke: none)[],) * (7 - row.len()),
    )
  }
  version.questions.map(worked).join()
}
