#pragma once

namespace oscar {

struct CommandLine;

/// `oscar lsp`. False if the editor has gone without saying so.
bool run_language_server(const CommandLine& line);

}  // namespace oscar
