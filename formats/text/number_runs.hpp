#pragma once

// Parses a long list of numbers on all cores. It is first cut into runs, whose numbers are only counted, so
// that each run can then be parsed straight into its place. The numbers are separated by blanks, and may be
// in groups between round brackets. What these functions reject must be read word by word, which also finds
// the place of any error.

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace oscar::formats {

/// Some whole numbers or groups of a list, and how many come before them.
struct NumberRun {
    std::string_view text;
    std::size_t first_number = 0;
    std::size_t numbers = 0;
    std::size_t first_group = 0;
    std::size_t groups = 0;
};

/// The runs of the list at the start of `text`, which ends with the text or before a `)` that has no `(`.
/// There are none if it holds a `/` or a `;`, or brackets other than those of its groups.
std::vector<NumberRun> split_into_runs(std::string_view text, bool has_groups);

/// Calls `parse` with the runs on all cores, and lets go of the pages of any file that they view. Returns
/// false if a call does.
bool parse_all_runs(std::span<const NumberRun> runs, const std::function<bool(const NumberRun&)>& parse);

/// Fills `numbers` from groups of `group_size`, or from bare numbers if that is 0. Returns false unless the
/// text is just that. `T` is `double` or `std::int32_t`.
template <class T>
bool parse_run(std::string_view text, std::size_t group_size, std::span<T> numbers);
/// The same for groups that each follow their size, as in `3(7 8 9)`. `ends` gets `first` plus the count of
/// the numbers up to each group's end.
bool parse_sized_groups(std::string_view text, std::span<std::int32_t> numbers, std::span<std::int32_t> ends,
                        std::size_t first);

}  // namespace oscar::formats
