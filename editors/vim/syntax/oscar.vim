if exists('b:current_syntax')
    finish
endif

" Matches and not keywords, since a keyword can be a message's name. Of two at one place, the later wins.
syntax match oscarClass /\<\u[A-Z0-9_]\+\>/
syntax match oscarFunction /\<\h\w*\ze(/
syntax match oscarKeyword /\v<(and|break|catch|class|continue|else|for|function|if|in|let|not|or|return|then|throw|try|while)>/
syntax match oscarKeyword /\v<((init|parts)\ze\s*\{|(slot|method)\ze\s+\h)/
syntax match oscarConstant /\v<(true|false|nil|self|super)>/
syntax match oscarSelector /\v<\h\w*([?@~]|[!:=]\=@!)/
syntax match oscarNumber /\v(<\d+\.?\d*|\w@1<!\.\d+)([eE][-+]?\d+)?/
syntax match oscarEscape /\\[nt"\\]/ contained
syntax region oscarString start=/"/ skip=/\\./ end=/"/ contains=oscarEscape
syntax region oscarString start=/'/ end=/'/
syntax match oscarDirective /^\s*\zs[<>!:]=\@!.*/
syntax match oscarComment /\(--\|#\).*/ contains=@Spell
syntax sync fromstart

highlight default link oscarClass Type
highlight default link oscarFunction Function
highlight default link oscarKeyword Statement
highlight default link oscarConstant Constant
highlight default link oscarSelector Identifier
highlight default link oscarNumber Number
highlight default link oscarEscape SpecialChar
highlight default link oscarString String
highlight default link oscarDirective PreProc
highlight default link oscarComment Comment

let b:current_syntax = 'oscar'
