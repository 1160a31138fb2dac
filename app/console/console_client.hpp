#pragma once

// `oscar console`: sends typed or piped statements to a film that runs with --listen, and prints the replies.

#include "app/common/address.hpp"

namespace oscar::app {

class Console;

/// False if a statement from a pipe has failed, or was never answered.
bool run_console_client(const Address& address, Console& console);

}  // namespace oscar::app
