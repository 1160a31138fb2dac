#pragma once

// `oscar lsp`: a language server for scripts, with diagnostics, completion, hover, definitions, an outline
// and formatting.

#include <string>

namespace oscar::app {

/// False if the editor exits without a `shutdown` request.
bool run_language_server(const std::string& cache_folder);

}  // namespace oscar::app
