#pragma once

// The values that an entry of an OpenFOAM field's file gives to cells, points or faces.

#include <array>

#include "formats/fields/foam/foam_dictionary.hpp"

namespace oscar::formats {

/// One value. A symmetric tensor has the standard order, xx yy zz xy yz xz, and not OpenFOAM's.
using FoamItem = std::array<double, 9>;

/// Thrown for an intact list whose length does not match the mesh.
struct FoamSizeMismatch {
    Error error;
};

class FoamValues {
public:
    /// Checks that a uniform or a nonuniform entry has `count` items of `width` numbers.
    FoamValues(const FoamEntry& entry, std::size_t width, std::size_t count);

    /// Writes them all, with `level` added to each. `T` is `float` or `double`. Returns false if any number
    /// is so large or so small that floats may not serve.
    template <class T>
    bool copy_to(T* out, const FoamItem& level = {}) const;

private:
    void for_each_run(const FoamList<double>::Visitor& visit) const;

    std::size_t width_;
    std::size_t count_;
    std::shared_ptr<const FoamList<double>> list_;
    std::vector<double> numbers_;  ///< With no list: either all numbers, or one item that all share.
};

}  // namespace oscar::formats
