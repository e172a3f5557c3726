// Some markup alone, to find out whether Typst takes it. Its links lead nowhere.

#import "common.typ": *
#show: style
#show link: it => it.body
#marked-up(content.markup)
