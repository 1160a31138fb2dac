#pragma once

// The long lists of OpenFOAM's files. Taking one only finds its end and checks its count. Its numbers are
// decoded on all cores once they are needed, and those of the usual binary files are not copied at all.

#include <functional>

#include "formats/fields/foam/foam_arrays.hpp"
#include "formats/fields/foam/foam_tokenizer.hpp"
#include "formats/text/number_runs.hpp"

namespace oscar::formats {

/// `T` is `double` for scalars, or `std::int32_t` for labels.
template <class T>
class FoamList {
public:
    /// Gets some whole items, and the place of their first number.
    using Visitor = std::function<void(std::size_t first, const PackedArray<T>& numbers)>;

    /// Takes the list off the text, as `FoamTokenizer::take_list` does.
    FoamList(FoamTokenizer& text, std::size_t width, std::size_t max_repeat);

    std::size_t width() const { return width_; }
    /// How many numbers it has.
    std::size_t size() const { return size_; }
    /// Visits all of it, on all cores. It may visit a part twice.
    void for_each_run(const Visitor& visit) const;
    PackedArray<T> all() const;

private:
    bool take_unparsed(FoamTokenizer& text);
    bool parse(const NumberRun& run, T* out) const;
    PackedArray<T> parsed_again() const;
    PackedArray<T> word_by_word(FoamTokenizer& text) const;

    FoamTokenizer start_;
    std::size_t width_;
    std::size_t max_repeat_;
    std::size_t size_ = 0;
    // The numbers are in one of these three.
    PackedArray<T> ready_;
    std::string_view encoded_;
    std::vector<NumberRun> runs_;
    bool has_brackets_ = false;
};

/// Visits an array in blocks of whole items, and lets go of the pages of any file that it views.
template <class T>
void for_each_run_of(const PackedArray<T>& numbers, std::size_t width,
                     const typename FoamList<T>::Visitor& visit);

/// A list of lists of labels, such as a mesh's faces.
struct FoamSublists {
    PackedArray<std::int32_t> offsets;  ///< Where each starts, and where the last ends. These are unchecked.
    PackedArray<std::int32_t> labels;
};
/// Reads the rest of a file, which has either the plain or the compact form.
FoamSublists read_foam_sublists(FoamTokenizer& text, bool is_compact);

}  // namespace oscar::formats
