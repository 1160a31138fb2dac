#pragma once

#include "formats/tables/timed_table.hpp"

namespace oscar {

/// A log of joints as a table with a column for each. Files that name their joints in cells are rearranged.
std::shared_ptr<TimedTable> open_joint_table(const FileSequence& files, bool is_stream, Notices& notices);

/// The pairs of columns that hold a joint's name and its position: `joint` and `position`, or as `rostopic
/// echo -p` has them, `field.name3` and `field.position3`.
std::vector<std::pair<std::size_t, std::size_t>> named_positions(const TableData& table);

}  // namespace oscar
