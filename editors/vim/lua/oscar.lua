-- Connects Neovim's own language client to `oscar lsp`.
local oscar = {}

---@type integer|nil
local client = nil

--- One server serves every buffer.
---@return nil
function oscar.attach()
    if client == nil or vim.lsp.get_client_by_id(client) == nil then
        client = vim.lsp.start_client({ name = "oscar", cmd = { "oscar", "lsp" } })
    end
    if client == nil then
        return
    end
    vim.lsp.buf_attach_client(0, client)
    vim.bo.omnifunc = "v:lua.vim.lsp.omnifunc"
    vim.keymap.set("n", "K", vim.lsp.buf.hover, { buffer = true })
    vim.keymap.set("n", "gd", vim.lsp.buf.definition, { buffer = true })
    vim.keymap.set("n", "gO", vim.lsp.buf.document_symbol, { buffer = true })
    vim.api.nvim_buf_create_user_command(0, "OscarFormat", function()
        (vim.lsp.buf.format or vim.lsp.buf.formatting_sync)()
    end, {})
end

return oscar
