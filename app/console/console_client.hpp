#pragma once

#include "app/common/address.hpp"

namespace oscar {

class Console;

/// `oscar console`. False if a statement from a pipe has failed, or was never answered.
bool run_console_client(const Address& address, Console& console);

}  // namespace oscar
