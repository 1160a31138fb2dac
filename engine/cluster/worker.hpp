#pragma once

#include "engine/cluster/ranks.hpp"

namespace oscar {

/// The life of every rank but 0: it draws what it is sent, until it is dismissed.
void work_for_rank_zero(Ranks& ranks);
void dismiss_workers(Ranks& ranks);

}  // namespace oscar
