#pragma once

// Opens a log of joint positions as a table, whether it names its joints in the header or in each row.

#include "formats/tables/timed_table.hpp"

namespace oscar::formats {

/// A file that names its joints in cells is pivoted to have a column per joint. A stream is left as it is.
std::shared_ptr<TimedTable> open_joint_table(const FileSequence& files, bool is_stream, Notices& notices);

/// The pairs of columns that hold a joint's name and its position: `joint` and `position`, or as `rostopic
/// echo -p` has them, `field.name3` and `field.position3`.
std::vector<std::pair<std::size_t, std::size_t>> name_position_columns(const TableData& table);

}  // namespace oscar::formats
