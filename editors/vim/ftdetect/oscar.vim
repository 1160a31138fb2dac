autocmd BufRead,BufNewFile *.osc setfiletype oscar
