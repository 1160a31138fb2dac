-- Neovim, with the plug-in in editors/vim, as a client of `oscar lsp`.
local function same(found, wanted)
    assert(vim.deep_equal(found, wanted), vim.inspect(found) .. " is not " .. vim.inspect(wanted))
end

local function has(text, part)
    assert(text:find(part, 1, true), vim.inspect(text) .. " lacks " .. part)
end

local function type_in(lines)
    vim.api.nvim_buf_set_lines(0, 0, -1, true, lines)
end

--- Waits until the first diagnostic says `part`, or with nil until there is none.
local function diagnosed(part)
    assert(vim.wait(60000, function()
        local first = vim.diagnostic.get(0)[1]
        return part == nil and first == nil or part ~= nil and first ~= nil and first.message:find(part, 1, true) ~= nil
    end), "no " .. tostring(part) .. " in " .. vim.inspect(vim.diagnostic.get(0)))
    return vim.diagnostic.get(0)[1]
end

--- With the cursor at the end of the first `before`.
local function ask(method, before)
    vim.fn.cursor(1, 1)
    assert(vim.fn.search("\\V" .. before, "ce") > 0, before)
    local parameters = vim.lsp.util.make_position_params()
    parameters.position.character = parameters.position.character + 1
    local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, parameters, 60000))
    assert(not reply.error, vim.inspect(reply.error))
    return reply.result
end

local function labels(before)
    return table.concat(vim.tbl_map(function(item) return item.label end, ask("completion", before)), " ")
end

local function defined_at(before)
    local place = ask("definition", before)[1]
    return { place.uri:match("[^/]*$"), place.range.start.line, place.range.start.character }
end

local script = {
    "< parts.osc",
    "let size = 2;  -- in metres",
    "function twice(size) { return 2 * size; }",
    'ACTOR new: ball modeler= [SPHERE new! radius= twice(size)] color= "red";',
    "WHEEL new: front spin: 3;",
    "eye := CAMERA { view_angle= 40 };",
    "SCENE new: film start!;",
}

local function test_colours()
    local function group(line, word)
        return vim.fn.synIDattr(vim.fn.synID(line, script[line]:find(word, 1, true), 1), "name"):sub(6)
    end
    same({ group(1, "parts"), group(2, "let"), group(2, "2"), group(2, "metres") },
        { "Directive", "Keyword", "Number", "Comment" })
    same({ group(4, "ACTOR"), group(4, "modeler"), group(4, "red"), group(4, "twice") },
        { "Class", "Selector", "String", "Function" })
end

local function test_help_and_places()
    has(ask("hover", "view_an").contents.value, "From the top of the picture")
    has(ask("hover", "SPHE").contents.value, "radius=")
    has(ask("hover", "front sp").contents.value, "Turns it.")
    same(ask("hover", "in met"), nil)
    has(ask("hover", "2 * si").contents.value, "a local variable")
    same(defined_at("radius= twi"), { "a%20film.osc", 2, 9 })
    same(defined_at("= twice(si"), { "a%20film.osc", 1, 4 })
    same(defined_at("2 * si"), { "a%20film.osc", 2, 15 })
    same(defined_at("WHE"), { "parts.osc", 0, 6 })
    same(defined_at("front sp"), { "parts.osc", 1, 11 })
    same(defined_at("< par"), { "parts.osc", 0, 0 })
    same(vim.tbl_map(function(symbol) return symbol.name .. " " .. symbol.detail end, ask("documentSymbol", "let")),
        { "size ", "twice (size)", "ball ACTOR", "front WHEEL", "eye CAMERA", "film SCENE" })
end

local function test_completion()
    for line, wanted in pairs({
        ["eye view_"] = "view_angle view_up",
        ["front spi"] = "spin:",
        ["LIGHT new: sun; sun inten"] = "intensity",
        ["if true { } ball opa"] = "opacity",
        ["let b = [BOX new!]; b siz"] = "size",
        ["CUE new! tick_actions= { self elap"] = "elapsed?",
        ['ball color= "tomat'] = "tomato",
        ["print(ball.posi"] = "position",
        ['MODEL new! file= "par'] = "parts.osc",
        ["-- ball opa"] = "",
        ["ball.modeler rad"] = "radius",
        ["ball.body mas"] = "mass",
        ["function f(alpha) { let alps = 1; print(alp"] = "alpha alps",
        ["for index in (1, 2) { print(inde"] = "index",
        ['ball material= "gol'] = "gold",
    }) do
        type_in(vim.list_extend(vim.deepcopy(script), { line }))
        same(labels(line), wanted)
    end
end

local function test_errors()
    type_in({ 'ACTOR new: ball;', 'print("𝄞é"); ball colour= 1;' })
    local wrong = diagnosed("did you mean `color=`")
    same({ wrong.lnum, wrong.col, wrong.severity }, { 1, #'print("𝄞é"); ball ', vim.diagnostic.severity.ERROR })
    type_in({ "ACTOR new: ball position= (1, 2;" })
    diagnosed("expected")
    type_in({ "CUE new: idle;" })
    same(diagnosed("never used").severity, vim.diagnostic.severity.WARN)
    type_in({ "while true { }", "nobody on!;" })
    diagnosed("nobody")
    type_in({ "! touch ran", "> written", 'print("x");', 'ANALYST new: a command= "touch ran" start!;',
        "ACTOR new! oops!;" })
    diagnosed("oops")
    same(vim.fn.glob("{ran,written}"), "")
end

local function test_formatting()
    type_in({ "ACTOR   new:ball position=(1,2,3);ball on!; -- kept" })
    vim.cmd("OscarFormat")
    same(vim.api.nvim_buf_get_lines(0, 0, -1, true), { "ACTOR new: ball position= (1, 2, 3);", "ball on!; -- kept" })
    diagnosed(nil)
end

local is_well, failure = xpcall(function()
    vim.fn.mkdir("films")
    vim.fn.writefile({ "class WHEEL : ACTOR {", "    method spin: turns { }  -- Turns it.", "}" }, "films/parts.osc")
    vim.fn.writefile(script, "films/a film.osc")
    vim.cmd("silent edit films/a\\ film.osc")
    assert(vim.wait(60000, function() return next(vim.lsp.buf_get_clients(0)) ~= nil end), "no server")
    test_colours()
    test_help_and_places()
    test_completion()
    test_errors()
    test_formatting()
end, debug.traceback)
io[is_well and "stdout" or "stderr"]:write(is_well and "all is well\n" or failure)
vim.cmd(is_well and "qall!" or "cquit!")
