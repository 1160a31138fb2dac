if exists('b:did_ftplugin')
    finish
endif
let b:did_ftplugin = 1

setlocal comments=:--,:# commentstring=--\ %s expandtab shiftwidth=4 softtabstop=4
" For :make, where there is no language client.
setlocal makeprg=oscar\ check\ --quiet\ %:S errorformat=%f:%l:%c:\ %t%*[a-z]:\ %m,%-G%.%#
let b:undo_ftplugin = 'setlocal comments< commentstring< expandtab< shiftwidth< softtabstop< makeprg< errorformat<'

if has('nvim-0.7') && executable('oscar') && get(g:, 'oscar_lsp', 1)
    lua require('oscar').attach()
endif
