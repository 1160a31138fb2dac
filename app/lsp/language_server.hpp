#pragma once

#include <string>

namespace oscar {

/// `oscar lsp`. False if the editor has gone without saying so.
bool run_language_server(const std::string& cache_folder);

}  // namespace oscar
